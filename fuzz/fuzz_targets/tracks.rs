//! Any bytes, as a table of tracks or a style file, are refused or else give styles that classify and can be imitated.
#![no_main]

use std::sync::Arc;

use mindfield_anticipation::geometry::Point;
use mindfield_anticipation::style::{Imitator, Method, Styles, Track, assess, read_tracks};
use mindfield_grammar::Source;

fn try_out(styles: Styles, tracks: &[Track]) {
    for track in tracks {
        drop((styles.classify(track), styles.classify_windows(track, 5.0)));
    }
    let name = styles.styles()[0].name.clone();
    let Ok(mut imitator) = Imitator::new(Arc::new(styles), &name, 0.8, 1) else { return };
    imitator.go(&[Point::new(20.0, 5.0)]);
    (0..5).try_fold(Point::origin(), |at, _| imitator.step(at, |_, _| true));
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let source = Source::decode("fuzz.csv", bytes);
    if let Ok(styles) = Styles::from_json(&source) {
        try_out(styles, &[Track::even("line", None, 1.0, (0..12).map(|step| Point::new(step.into(), 0.0)))]);
    }
    let Ok(tracks) = read_tracks(&source) else { return };
    for method in [Method::Published, Method::Best] {
        if let Ok(styles) = Styles::learn(&tracks, method) {
            drop(assess(&tracks, method));
            try_out(styles, &tracks);
        }
    }
});
