//! Templates for the modules that perceive and act.

use super::Faculty;

pub(super) const VOCABULARY: &[(&str, &str)] = &[
    ("colour", "{red|blue|black|green}"),
    ("word", "\"{a|k|q|7|go|stop|two words|x-ray}\""),
    ("place", ":x {0..280} :y {0..280}"),
    (
        "feature",
        "'(screen-x {50..700} screen-y {50..600} value $word color $colour {|width {5..60} height {5..60}} {|||distance {900..1200}|kind ant|size 2.5})",
    ),
    (
        "search",
        "{|:attended nil|:attended nil|:attended {t|new}} {||color $colour|kind text|- color $colour} \
         {||screen-x {lowest|highest}|screen-y {lowest|highest}|$order screen-x {300..600}|> screen-y current\
         |:nearest {current|current-x|current-y|clockwise|counterclockwise}|< screen-x &x screen-y &x|- value $word}",
    ),
    ("hand", "hand {left|right}"),
    ("finger", "$hand finger {index|middle|ring|pinkie}"),
    ("reach", "r {1|1|1.41|2} theta {0|1.57|-1.57|3.14|-0.79}"),
    (
        "movement",
        "{cmd press-key key {\"a\"|\"k\"|\"q\"|\"7\"|\"b\"|\"p\"|space|return|{0..9}}|cmd press-key key \"{j|f|t|m}\"\
         |cmd punch $finger|cmd peck-recoil $finger $reach|cmd {hand-to-home|clear}}",
    ),
    ("onset", "(+ (mp-time) {0.0..1.5})"),
    (
        "sound",
        "{(new-tone-sound {200..2500} {0.1..1.0} $onset)|(new-digit-sound {0..9} $onset)|(new-word-sound $word $onset)\
         |(new-other-sound 'ant {0.1..0.8} {0.05..0.3} {0.05..0.4} $onset)}",
    ),
];

pub(super) const FACULTIES: &[Faculty] = &[WINDOW, VISION, MOTOR, MOUSE, AUDIO, SPEECH, TEMPORAL];

const WINDOW: Faculty = Faculty {
    name: "window",
    share: 0.4,
    preamble: "(defparameter *window* (open-exp-window \"Task\" :visible nil {|:x {0..400} :y {0..400}}))\n\
               (defun pressed (model key) (format t \"~a pressed ~s at ~a~%\" model key (mp-time-ms)))\n\
               (add-act-r-command \"pressed\" 'pressed \"Prints a key.\")\n\
               (monitor-act-r-command \"output-key\" \"pressed\")",
    setup: &[
        "(defparameter *label* (add-text-to-exp-window *window* $word $place))",
        "(install-device *window*)",
        "(add-text-to-exp-window *window* $word $place :color '$colour {|:font-size {8..24}})",
        "(add-button-to-exp-window *window* :text $word $place {|:width {30..90} :height {15..40}} \
         {|:action (list 'pressed 'button 1)})",
    ],
    parameters: &[":needs-mouse t {|:process-cursor t}", ":viewing-distance {10..30}"],
    activities: VISION.activities,
    disturbances: &[
        "(add-text-to-exp-window *window* $word $place)",
        "(add-line-to-exp-window *window* '({0..280} {0..280}) '({0..280} {0..280}) '$colour)",
        "(clear-exp-window *window*)",
        "(modify-text-for-exp-window *label* {:text $word|:color '$colour|$place})",
        "(remove-items-from-exp-window *window* *label*)",
        "(schedule-event-relative {0.1..1.5} 'clear-exp-window :params (list *window*) :details \"blank\")",
        "(schedule-event-relative {0.1..1.5} 'add-text-to-exp-window :params (list *window* $word $place) :output nil)",
    ],
    reports: &["(print-visicon)"],
    cleanup: "(remove-act-r-command-monitor \"output-key\" \"pressed\")\n(remove-act-r-command \"pressed\")",
    ..Faculty::NONE
};

const NOT_FOUND: &str = "?visual-location> {buffer failure|state error} ==> =goal> step $done";

pub(super) const VISION: Faculty = Faculty {
    name: "vision",
    share: 0.4,
    preamble: "(defparameter *shown* nil)",
    parameters: &[
        ":visual-num-finsts {1..5}",
        ":visual-finst-span {0.3..4.0}",
        ":visual-onset-span {0.1..1.5}",
        ":visual-attention-latency {0.02..0.2}",
        ":visual-movement-tolerance {0.1..3.0}",
        ":unstuff-visual-location {nil|{0.1..1.0}}",
        ":overstuff-visual-location {t|nil|nil}",
        "{:tracking-clear nil|:delete-visicon-chunks nil}",
        ":pixels-per-inch {50..120}",
        "{:auto-attend t|:auto-attend nil}",
        ":scene-change-threshold {0.1..0.9}",
    ],
    definitions: &["(set-visloc-default {screen-y highest|color $colour|:attended nil})"],
    activities: &[
        &[
            &["==> +visual-location> $search"],
            &["=visual-location> ==> +visual> cmd move-attention screen-pos =visual-location", NOT_FOUND],
            &[
                "=visual> value =v ==> !output! (=v) {||=visual>|+visual> cmd clear|+visual> cmd clear-scene-change}",
                "{|=visual> screen-pos =p ==> +visual-location> :nearest =p :attended nil}",
                "?visual> state free buffer {empty|failure} ==>",
                "?visual> state error ==>",
            ],
        ],
        &[
            &["==> +visual-location> $search"],
            &["=visual-location> screen-x =x screen-y =y ==> !output! (=x =y)", NOT_FOUND],
        ],
        &[
            &["==> +visual-location> $search"],
            &["=visual-location> ==> +visual> cmd move-attention screen-pos =visual-location", NOT_FOUND],
            &["=visual> ==> +visual> cmd start-tracking", "?visual> state error ==> =goal> step $done"],
            &["==>"],
            &["?visual> preparation free ==> +visual> cmd clear"],
        ],
    ],
    guards: &[
        "?visual> {state free|state busy|scene-change $switch|buffer empty|processor free|execution busy}",
        "?visual-location> {buffer unrequested|buffer requested|attended {t|nil|new}|buffer empty}",
    ],
    extras: &[
        "=visual-location> ==> +visual> cmd assign-finst location =visual-location",
        "==> +visual-location> $search",
        "==> {-visual>|-visual-location>|+visual> cmd clear-all-finsts}",
    ],
    reflexes: &[
        "=visual-location> ?visual-location> buffer unrequested \
         ==> +visual> cmd move-attention screen-pos =visual-location",
        "=visual> value =v ?visual> buffer unrequested ==> !output! (now =v)",
    ],
    setup: &["(setf *shown* (add-visicon-features $feature $feature {|$feature $feature}))"],
    disturbances: &[
        "(add-visicon-features $feature)",
        "(modify-visicon-features (list (first *shown*) {'screen-x {50..700}|'color '$colour|'value $word}))",
        "(schedule-event-relative {0.1..1.5} 'delete-visicon-features :params (last *shown*) :output nil)",
        "(schedule-event-relative {0.1..1.5} 'add-visicon-features :params (list $feature) :output nil)",
        "(remove-visual-finsts {|t})",
    ],
    reports: &["(print-visicon)", "(buffer-status visual visual-location)"],
    ..Faculty::NONE
};

const MOTOR: Faculty = Faculty {
    name: "motor",
    share: 0.4,
    parameters: &[
        ":motor-feature-prep-time {0.01..0.08}",
        ":motor-initiation-time {0.01..0.08}",
        ":motor-burst-time {0.02..0.08}",
        ":min-fitts-time {0.05..0.15}",
        ":peck-fitts-coeff {0.05..0.2}",
        ":key-closure-time {0.005..0.04}",
    ],
    activities: &[
        &[&["{|?manual> {state|preparation|processor} free} ==> +manual> $movement"]],
        &[&["==> +manual> $movement"], &["?manual> {state free|execution free|preparation free} ==>"]],
        &[&["==> +manual> cmd prepare style punch $finger"], &["==> +manual> cmd execute"]],
        &[&["==> +manual> cmd peck $finger $reach"], &["==> +manual> $movement"]],
        &[&["==> +manual> cmd hand-to-keypad"], &["==> +manual> cmd press-key key keypad-{0..9}"]],
        &[&["==> +manual> cmd point-hand-at-key $hand to-key \"{g|u|5}\""]],
    ],
    guards: &["?manual> {{state|preparation|processor|execution} {free|busy}|last-command {press-key|punch|clear}}"],
    extras: &["{|?manual> preparation free} ==> +manual> $movement"],
    setup: &["(install-device '(\"motor\" \"keyboard\"))"],
    reports: &["(buffer-status manual)"],
    ..Faculty::NONE
};

const MOUSE: Faculty = Faculty {
    name: "mouse",
    share: 0.15,
    parameters: &[
        ":cursor-noise t",
        ":incremental-mouse-moves {t|{0.02..0.1}}",
        ":cursor-fitts-coeff {0.05..0.2}",
        ":default-target-width {0.5..3.0}",
    ],
    activities: &[
        &[
            &["==> +visual-location> $search"],
            &["=visual-location> ==> +manual> cmd move-cursor loc =visual-location", NOT_FOUND],
            &["==> +manual> cmd {click-mouse|click-mouse|hand-to-mouse}"],
        ],
        &[
            &["==> +visual-location> $search"],
            &["=visual-location> ==> +visual> isa move-attention screen-pos =visual-location", NOT_FOUND],
            &["=visual> ==> +manual> isa move-cursor object =visual", "?visual> state error ==>"],
        ],
    ],
    setup: &[
        "(install-device '(\"motor\" \"cursor\" \"mouse\"))",
        "(start-hand-at-mouse)",
        "(add-visicon-features $feature $feature)",
    ],
    disturbances: &[
        "(set-cursor-position-fct '({0..700} {0..600}))",
        "(install-device '(\"vision\" \"cursor\" \"mouse\"))",
    ],
    ..Faculty::NONE
};

const AUDIO: Faculty = Faculty {
    name: "audio",
    share: 0.3,
    parameters: &[
        ":sound-decay-time {0.5..4.0}",
        ":tone-detect-delay {0.02..0.2}",
        ":digit-recode-delay {0.1..0.6}",
        ":unstuff-aural-location {t|{0.1..1.0}}",
        ":overstuff-aural-location t",
        ":digit-duration {0.2..0.9} :digit-detect-delay {0.1..0.4} :tone-recode-delay {0.1..0.4}",
    ],
    definitions: &["(set-audloc-default {kind tone|location external :attended nil|onset highest})"],
    activities: &[&[
        &[
            "==> +aural-location> {|:attended nil|:attended t} {||kind {tone|digit|word}|onset {lowest|highest}|:finished t}",
        ],
        &[
            "=aural-location> ==> +aural> event =aural-location",
            "?aural-location> {buffer failure|state error} ==> =goal> step $done",
        ],
        &["=aural> content =c ==> !output! (=c) {||+aural> cmd clear}", "?aural> state error ==>"],
    ]],
    guards: &["?aural> state {free|busy}", "?aural-location> {buffer full|finished $switch|attended $switch}"],
    reflexes: &["=aural-location> ?aural-location> buffer unrequested ==> +aural> event =aural-location"],
    setup: &["$sound", "$sound"],
    disturbances: &["$sound", "$sound", "$sound"],
    reports: &["(print-audicon)", "(buffer-status aural aural-location)"],
    ..Faculty::NONE
};

const SPEECH: Faculty = Faculty {
    name: "speech",
    share: 0.25,
    parameters: &[":syllable-rate {0.12|0.24} :char-per-syllable {2..5}", ":subvocalize-detect-delay {0.1..0.4}"],
    activities: &[&[&["{|?vocal> {state|preparation} free} ==> +vocal> cmd {speak|subvocalize} string $word"]]],
    guards: &["?vocal> {state|preparation|execution} {free|busy}"],
    extras: &["==> +vocal> cmd {speak string $word|clear}"],
    setup: &["(install-device '(\"speech\" \"microphone\"))"],
    reports: &["(buffer-status vocal)"],
    ..Faculty::NONE
};

const TEMPORAL: Faculty = Faculty {
    name: "temporal",
    share: 0.2,
    parameters: &[
        ":time-noise {0.005..0.05}",
        ":time-mult {1.05..1.3}",
        ":record-ticks nil",
        ":time-master-start-increment {0.01..0.05}",
    ],
    activities: &[&[
        &["==> +temporal> {isa time|ticks 0}"],
        &["=temporal> >= ticks {2..12} ticks =t ==> !output! (=t) {|+temporal> cmd clear|-temporal>}"],
    ]],
    guards: &["=temporal> $order ticks {2..12}"],
    extras: &["==> +temporal> {isa time|cmd clear}"],
    ..Faculty::NONE
};
