//! Every random stream derives from the seed and its own purpose.
