//! A 2D training world: bodies, walls, terrain, sight, sound and routes.
