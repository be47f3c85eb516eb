//! Templates for ACT-R's extras.
//!
//! An extra stays in ACT-R once it is loaded, so all the models of one hundred load the same.

use super::Faculty;

/// The first model that uses an extra.
pub const FIRST: u64 = 20_000;

/// Threaded cognition takes a goal only by its name.
pub(super) const NAMED_START: &str =
    "(goal-focus-fct (car (define-chunks (isa task step 0 a $thing b $thing n {0..6} key $slot))))";

pub(super) const VOCABULARY: &[(&str, &str)] = &[
    ("typed", "key \"{f|t|d|e|j|u|k|m|space}\""),
    ("digit", "$hand finger {index|index|middle}"),
    (
        "holding",
        "cmd {{hold-key|hold-key|hit-key|type-key|release-key|release-key-to-home|move-to-key|press-key} $typed\
         |{hold-punch|release|punch|move-finger-to-home} $digit|delayed-punch $digit {|delay {fast|slow|{0.02..0.3}}}\
         |{hold-peck|release-recoil|point-finger|peck|peck-recoil} $digit r 1 theta {1.57|-1.57}\
         |release-all-fingers|all-fingers-to-home {|$hand}|hand-to-home $hand}",
    ),
    (
        "gesture",
        "cmd {{tap|tap-hold|tap-release} $digit|rotate $digit rotation {-2.0..2.0}\
         |swipe $digit r {20..900} theta {-3.0..3.0} num-fngrs {1..3} {|swipe-speed {1..5}}\
         |pinch $digit start-width {20..300} end-width {20..300}|index-thumb $digit r {20..300} theta {-3.0..3.0}\
         |hand-to-touch $hand|hand-to-touch $hand|hand-to-home $hand}",
    ),
];

/// The extras of a model, and the standard faculties that they need.
pub(super) fn of(seed: u64) -> (Option<Faculty>, &'static [&'static str]) {
    const GROUPS: [(Faculty, &[&str]); 9] = [
        (HOLDING, &[]),
        (TOUCH, &["vision"]),
        (EMMA, &["vision"]),
        (THREADS, &[]),
        (TRACKER, &["imaginal"]),
        (INHIBITION, &["declarative"]),
        (SPACING, &["declarative"]),
        (ADAPTIVE_NOISE, &["declarative"]),
        (ASSOCIATION, &["declarative"]),
    ];
    seed.checked_sub(FIRST).map_or((None, &[]), |number| {
        let (extra, needed) = GROUPS[(number / 100) as usize % GROUPS.len()];
        (Some(extra), needed)
    })
}

const HOLDING: Faculty = Faculty {
    name: "extended-motor-actions",
    preamble: "(require-extra \"extended-motor-actions\")",
    needs: "  (sgp :dual-execution-stages $switch :dual-processor-stages {t|nil|nil})",
    parameters: &[
        ":key-release-time {0.01..0.04}",
        ":peck-strike-distance {0.0..0.5}",
        ":cursor-drag-delay {t|{0.2..1.0}}",
    ],
    activities: &[
        &[
            &["?manual> {state|preparation} free ==> +manual> $holding"],
            &["?manual> preparation free ==> +manual> $holding"],
        ],
        &[
            &["?manual> preparation free ==> +manual> cmd hold-key $typed"],
            &["?manual> {preparation|state} free ==> +manual> $holding"],
            &["?manual> preparation free ==> +manual> $holding"],
        ],
    ],
    guards: &["?manual-{left|right}> {{state|processor|execution} {free|busy}|{index|middle} {free|busy|down|up}}"],
    extras: &["?manual> preparation free ==> +manual> $holding"],
    setup: &["(install-device '(\"motor\" \"keyboard\"))"],
    summary: &["(buffer-status manual manual-left manual-right)"],
    ..Faculty::NONE
};

const TOUCH: Faculty = Faculty {
    name: "act-touch",
    preamble: "(require-extra \"act-touch\")",
    parameters: &[
        ":finger-height {0.3..2.0} :finger-spacing {0.4..1.0}",
        ":thumb-width {0.5..1.5} :swipe-width {50..600}",
        ":touch-drag-delay {t|{0.2..1.0}}",
        ":swipe-speed {1..5} :touch-rotate-width {2..20}",
    ],
    activities: &[
        &[
            &["?manual> {state|preparation} free ==> +manual> $gesture"],
            &["?manual> preparation free ==> +manual> $gesture"],
        ],
        &[
            &["==> +visual-location> $search"],
            &[
                "=visual-location> ?manual> preparation free ==> +manual> cmd move-hand-touch loc =visual-location {|$hand}",
                "?visual-location> buffer failure ==>",
            ],
            &["?manual> preparation free ==> +manual> $gesture"],
        ],
    ],
    extras: &["?manual> preparation free ==> +manual> $gesture"],
    setup: &["(install-device '(\"motor\" \"keyboard\"))", "(start-hand-at-touch)", "{|(start-hand-at-touch 'left)}"],
    ..Faculty::NONE
};

const EMMA: Faculty = Faculty {
    name: "emma",
    preamble: "(require-extra \"emma\")",
    needs: "  (sgp :emma t)",
    parameters: &[
        ":visual-encoding-factor {0.003..0.02} :visual-encoding-exponent {0.1..0.5}",
        ":saccade-feat-time {0.02..0.06} :saccade-init-time {0.02..0.06}",
        ":saccade-base-time {0.01..0.03} :eye-saccade-rate {0.001..0.004}",
        ":vis-obj-freq {0.01..0.9}",
    ],
    definitions: &["(register-feature-frequency $word {0.001..0.9})", "(set-eye-location '({50..700} {50..600}))"],
    disturbances: &["(register-feature-frequency $word {0.001..0.9})", "(set-eye-location '({50..700} {50..600}))"],
    activities: super::perception::VISION.activities,
    guards: &["?emma> {state|preparation|execution|processor} {free|busy}"],
    summary: &["(print (current-eye-location))", "(buffer-status emma)"],
    ..Faculty::NONE
};

const THREADS: Faculty = Faculty {
    name: "threads",
    preamble: "(require-extra \"threads\")",
    // ACT-R refuses a slot's name that comes from a searched buffer.
    excludes: &["=key"],
    definitions: &["(define-chunks (other isa task step 0 a $thing b $thing n {0..6} key $slot)) (goal-focus other)"],
    disturbances: &["$start"],
    ..Faculty::NONE
};

const TRACKER: Faculty = Faculty {
    name: "tracker",
    preamble: "(require-extra \"tracker\")",
    parameters: &[":trace-tracker t"],
    activities: &[
        &[&[
            "?tracker> - exists tag ==> +tracker> control-slot tag good-slot amount good-buffer imaginal \
             {|bad-slot n bad-buffer goal} min {0..2} max {3..9} {|control-count {3..9}} delay {1..2} {|temp {0.2..3.0}}",
            "?tracker> exists tag ==> {||+tracker> control-slot tag {|suspend t}}",
        ]],
        &[&["?imaginal> state free ==> +imaginal> amount {1..5}"]],
    ],
    summary: &["(run-full-time 4)"],
    ..Faculty::NONE
};

const INHIBITION: Faculty = Faculty {
    name: "base-level-inhibition",
    preamble: "(require-extra \"base-level-inhibition\")",
    needs: "  (sgp :esc t :bll {0.2..0.7} :ol {nil|2} :rt -6 :lf {0.005..0.05})",
    parameters: &[":inhibition-scale {0.5..8.0}", ":inhibition-decay {0.5..2.0}"],
    summary: &["(sdp fact-0 fact-1 fact-2 :activation)"],
    ..Faculty::NONE
};

const SPACING: Faculty = Faculty {
    name: "spacing-effect",
    preamble: "(require-extra \"spacing-effect\")",
    needs: "  (sgp :esc t :eblse t :se-scale {0.0..0.15} :se-intercept {0.1..0.4} :rt -3 :lf {0.02..0.3})",
    // ACT-R says that it refuses these, but half takes them.
    excludes: &["(sgp :ol", "(sgp :bl-hook"],
    parameters: &[],
    ..INHIBITION
};

const ADAPTIVE_NOISE: Faculty = Faculty {
    name: "adaptive-noise",
    preamble: "(require-extra \"adaptive-noise\")",
    needs: "  (sgp :esc t :uan t :ans {0.1..0.6} :bll {0.5|0.3|nil} :rt -3 :lf {0.02..0.3})",
    parameters: &[],
    ..INHIBITION
};

const ASSOCIATION: Faculty = Faculty {
    name: "associative-learning",
    preamble: "(require-extra \"associative-learning\")",
    needs: "  (sgp :esc t :eal {0.2..0.7} :al-show nil :ga {0.5..2.0} :ol {t|nil|1} :rt -3 :lf {0.02..0.3})",
    // ACT-R fails if more than one time is kept, and lists sources in the order in which slots were filled.
    excludes: &["(sgp :ol", "(sdp fact-0 fact-1", "(sdp :activation"],
    summary: &["(dolist (fact '(fact-0 fact-1 fact-2)) \
                (format t \"~:a~%\" (sort (copy-list (caar (no-output (sdp-fct (list fact :sjis))))) 'string< :key 'car)))"],
    parameters: &[":al-prior-p {0.005..0.1} :al-prior-w {2..20}"],
    ..INHIBITION
};
