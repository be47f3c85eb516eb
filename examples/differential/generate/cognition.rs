//! Templates for the modules that think.

use super::Faculty;

pub(super) const VOCABULARY: &[(&str, &str)] = &[
    ("thing", "{ant|bee|cat|dog}"),
    ("item", "{$thing|=a|=b}"),
    ("number", "{{0..6}|=n}"),
    ("slot", "{one|two}"),
    ("order", "{<|>|<=|>=}"),
    ("switch", "{t|nil}"),
    ("fact", "isa {fact|fact|fact|rumour} one $thing {two $thing|two $thing|} amount {0..6} {||note \"{hot|Cold}\"}"),
    ("start", "(goal-focus (isa task step 0 a $thing b $thing n {0..6} key $slot))"),
    (
        "cue",
        "{|isa fact|isa fact} {one $item|one $item|two $item|one =a two =b|=key $item|- one $item|- two nil} \
         {||||amount $number|$order amount $number|- amount nil|note nil|note \"HOT\"|source gossip}",
    ),
    ("contents", "{|isa pad} one $item {|two $item} {|amount $number}"),
];

pub(super) const CHUNKS: &[&str] = &[
    "  (define-chunks gossip)",
    "  (chunk-type task step a b n key tag)",
    "  (chunk-type thing rank)",
    "  (chunk-type fact one two amount note)",
    "  (chunk-type (rumour (:include fact)) (source gossip))",
    "  (chunk-type pad one two amount)",
    "  (define-chunks (one) (two) (sheet one one amount 3))",
    "  (add-dm (ant rank 1) (bee rank 2) (cat rank 3) (dog rank 4))",
];

pub(super) const FACULTIES: &[Faculty] = &[RULES, UTILITY, COMPILATION, MEMORY, ACTIVATION, BLENDING, IMAGINAL, HOOKS];

const RULES: Faculty = Faculty {
    name: "procedural",
    needs: "  (sgp :model-warnings nil :esc {t|t|t|nil} :v {t|t|t|t|nil})",
    parameters: &[
        ":er t",
        ":dat {0.02..0.1}",
        ":randomize-time {t|2|5}",
        ":vpft t",
        "{:lhst|:rhst} nil",
        ":do-not-harvest {imaginal|retrieval|visual|visual-location}",
        ":do-not-query {imaginal|manual|visual|vocal}",
        ":short-copy-names t",
        "{:ncnar nil|:trace-filter production-firing-only}",
    ],
    activities: &[
        &[&["==>", "GUARD ==> =goal> a $item", "{|GUARD GUARD ==> =goal> b $item}"]],
        &[&["==> =goal> a =b b =a"], &["==> =goal> tag $item", "GUARD ==> =goal> tag nil"]],
        &[&["=goal> < n 6 ==> !$safe{bind}! =m (+ =n 1) =goal> n =m", "=goal> >= n 6 ==> =goal> n 0"]],
    ],
    guards: &[
        "=goal> a $item",
        "=goal> - b $item",
        "=goal> $order n {0..6}",
        "=goal> {|-} tag {nil|=a|=tag}  tag =tag",
        "=goal> {|-} tag nil",
        "=goal> isa task n {2|2.0|3}",
        "?goal> {|-} {state free|buffer full|buffer empty|buffer requested|buffer unrequested}",
        "!$safe{eval}! ({evenp|oddp|plusp} =n)",
        "!$safe{eval}! (eq =a {=b|'$thing})",
        "!$safe{bind}! =half (and (evenp =n) (/ =n 2))",
        "!mv-bind! (=whole =rest) (floor =n 3) !eval! (> =whole =rest)",
    ],
    extras: &[
        "==> =goal> {a|b|tag} $item",
        "==> =goal> key $slot",
        "==> =goal> =key $item",
        "==> !output! {(seen =a and =n)|=b|(\"~a has ~d\" =a =n)|(\"plain\")}",
        "==> !$safe{eval}! (format t \"n is ~a~%\" =n)",
        "==> !$safe{bind}! =m (mod (+ =n {1..4}) 7) =goal> n =m",
        "!$safe{bind}! =double (* 2 =n) ==> !output! (=double)",
        "==> !bind! =drawn (act-r-random 7) =goal> n =drawn",
        "==> {!output! (=goal)|=goal> tag =goal}",
        "==> {||||!stop!}",
        "==> =goal> tag {\"text\"|1.5|t}",
        "==> !bind! =made (list =a =n) =goal> tag =made",
    ],
    disturbances: &[
        "$start",
        "(mod-focus step 0)",
        "({pdisable|penable} $rule)",
        "(run-n-events {1..40})",
        "(schedule-mod-buffer-chunk 'goal '(a $thing) {0.0..1.0} {|:priority {:max|:min|5}})",
        "(schedule-clear-buffer '{retrieval|imaginal|visual} {0.0..1.0} {|:output 'low})",
        "(schedule-break-relative {0.1..2.0} {|:details \"pause\"})",
        "(schedule-periodic-event {0.3..0.9} 'mp-time {|:maintenance t} {|:initial-delay 0.2} :output '{low|high})",
        "(schedule-event-after-module '{procedural|declarative|goal} 'mp-time :output 'medium)",
        "(p $redefined =goal> step {0..3} ==> =goal> step 0 tag $thing)",
    ],
    summary: &["(format t \"~a~%\" (no-output (sgp :seed)))", "(buffer-chunk goal)"],
    reports: &["(pp $rule)", "(buffer-chunk)", "(buffer-status goal retrieval imaginal)"],
    ..Faculty::NONE
};

const UTILITY: Faculty = Faculty {
    name: "utility",
    share: 0.5,
    preamble: "(defun bonus (name) (if (eq name 'rule-1) 1.5 0))",
    needs: "  (sgp :esc t :ul t :egs {0|{0.1..2.0}|{0.1..2.0}})",
    parameters: &[":alpha {0.05..0.6}", ":iu {-1..5}", ":ut {-6..0}", ":ppm {0.5..3.0}", ":utility-offsets bonus"],
    definitions: &[
        "(spp $rule :reward {{-3..10}|{0.0..8.0}|t})",
        "(spp $rule :reward {1..10})",
        "(spp $rule :u {-2.0..6.0})",
        "(spp ($rule $rule) :u {0..4})",
        "(spp $rule :at {0.01..0.3})",
        "(spp $rule :fixed-utility t)",
    ],
    extras: &["==> !$safe{eval}! (trigger-reward =n)"],
    disturbances: &["(trigger-reward {{0..9}|t})", "(spp $rule :u {0..5})"],
    reports: &["(spp)", "(spp :u :utility)"],
    ..Faculty::NONE
};

const COMPILATION: Faculty = Faculty {
    name: "compilation",
    share: 0.3,
    needs: "  (sgp :epl t :nu {0|3|8})",
    parameters: &[":tt {0.06..1.0}", ":cia t", ":cia t :rir t"],
    definitions: &["(specify-compilation-buffer-type {goal imaginal|imaginal goal|visual-location retrieval})"],
    // Rules with few obstacles, so that there is much to compose.
    activities: &[
        &[
            &["==> =goal> {a|b|tag} $item"],
            &["{|=goal> a $item} ==> =goal> {a|b} $item", "==>"],
            &["==> =goal> =key =a"],
        ],
        &[
            &["==> +retrieval> {one =a|two =b|=key =a|one =a - two =b}"],
            &["=retrieval> one =x {|=key =z|two =b} ==> =goal> {a|b} =x {|+retrieval> two =x}", FAILED],
        ],
        &[
            &["==> +imaginal> $contents"],
            &["=imaginal> one =x {|?imaginal> state free} ==> {=|*}imaginal> {two =x|=key =a|one =b|}"],
            &[
                "=imaginal> one =x {|=key =y} ==> =goal> b =x {=imaginal>|=imaginal> amount =n|*imaginal> two =a}",
                "=imaginal> ==>",
            ],
        ],
    ],
    reports: &["(pp)", "(pp)", "(spp :u :at :reward)"],
    ..Faculty::NONE
};

const FAILED: &str = "?retrieval> {buffer failure|state error} ==> =goal> step $done";

const MEMORY: Faculty = Faculty {
    name: "declarative",
    share: 0.85,
    needs: "  (sgp :lf {0.02..0.3})",
    parameters: &[
        ":declarative-num-finsts {1..5}",
        ":declarative-finst-span {0.2..4.0}",
        ":ignore-buffers (goal)",
        ":declarative-stuffing {nil|{0.1..1.0}}",
    ],
    definitions: &["(set-similarities ($thing $thing {-0.9..-0.1}) (ant bee -0.2) (cat dog -0.3))"],
    activities: &[
        &[
            &["==> +retrieval> $cue {|||:recently-retrieved {t|nil|nil|reset}}"],
            &[
                "=retrieval> one =x ==> =goal> {a|b} =x {||=retrieval>|=retrieval> note \"new\"|-retrieval>}",
                "{|=retrieval> amount =y {|two =a|$order amount =n|=key =z|source gossip} ==> =goal> n =y}",
                "{||=retrieval> ==> =goal> tag =retrieval}",
                "?retrieval> state free buffer {empty|full} {|GUARD} ==>",
                FAILED,
            ],
        ],
        &[
            &["==> +retrieval> one $item"],
            &["=retrieval> one =x ==> +retrieval> {=x|=x|two =x|$qualified}", FAILED],
            &["=retrieval> ==> {|=goal> b =a}", "{|=retrieval> rank =r ==> =goal> n =r}", FAILED],
        ],
    ],
    guards: &[
        "?retrieval> {|-} {state busy|state free|state error|buffer empty|buffer failure|recently-retrieved $switch}",
        "=retrieval> {|one =a|- two =b|=key $item}",
    ],
    extras: &[
        "==> +retrieval> $cue",
        "==> +retrieval> {=a|fact-1}",
        "==> {-retrieval>|@retrieval>|@retrieval> fact-0}",
    ],
    reflexes: &["=retrieval> amount =y ==> !output! (=y)"],
    disturbances: &[
        "(add-dm ($fact))",
        "(set-buffer-chunk 'retrieval 'fact-2)",
        "(clear-buffer 'retrieval)",
        "(merge-dm ($fact))",
        "(reset-declarative-finsts)",
        "(schedule-module-request 'retrieval (define-chunk-spec one $thing) {0.0..1.0})",
    ],
    reports: &["(dm)", "(sdm one $thing)", "(print-dm-finsts)"],
    ..Faculty::NONE
};

const ACTIVATION: Faculty = Faculty {
    name: "activation",
    share: 0.6,
    needs: "  (sgp :esc t :rt {-2.0..0.5} :bll {nil|0.5|0.5|{0.2..0.8}} :ans {nil|{0.1..0.6}|{0.1..0.6}})",
    parameters: &[
        ":ol {nil|1|3}",
        ":mas {1.0..4.0} :ga {0|1|2}",
        ":mas {1.0..4.0} :nsji $switch",
        ":mp {0.5..4.0}",
        ":mp {1|2} :md {-2.0..-0.5} :ms {0.0..0.5}",
        ":pas {0.05..0.4}",
        ":blc {0.0..2.0}",
        ":le {0.5..1.5}",
        ":{imaginal|retrieval|visual}-activation {0.0..2.0}",
    ],
    definitions: &[
        "(set-base-levels (fact-{0..2} {1..6}))",
        "(set-all-base-levels {1..9} -{5..500})",
        "(when (car (no-output (sgp :bll))) (sdp fact-{0..2} :creation-time -{500..900} :reference-count {1..5}))",
        "(add-sji ($thing fact-{0..2} {0.0..2.0}))",
    ],
    extras: &["==> +retrieval> $cue {:rt-value {-2.0..1.0}|:mp-value {0.5..3.0}}"],
    disturbances: &["(sdp $thing :activation)", "(sgp :rt {-2.0..0.5})", "(set-base-levels (fact-0 {1..6}))"],
    reports: &["(sdp fact-0 fact-1)", "(sdp :activation)", "(get-base-level ant fact-2)"],
    ..Faculty::NONE
};

const BLENDING: Faculty = Faculty {
    name: "blending",
    share: 0.15,
    preamble: "(require-extra \"blending\")",
    needs: "  (sgp :esc t :tmp {0.3..2.0} :lf {0.02..0.3})",
    parameters: &[":min-bl {-2.0..0.0}", ":blend-all-slots t"],
    activities: &[&[
        &["==> +blending> {$cue|one $item} {|||:ignore-slots (note)|:do-not-generalize (two)}"],
        &[
            "=blending> amount =y ==> !output! (=y)",
            "=blending> {one|two} =x ==> !output! (=x)",
            "?blending> {buffer failure|state error} ==>",
        ],
    ]],
    extras: &["==> +blending> one $item"],
    reports: &["(buffer-chunk blending)"],
    ..Faculty::NONE
};

const HOOKS: Faculty = Faculty {
    name: "hooks",
    share: 0.15,
    preamble: "(defun tell (&rest given) (format t \"~a~%\" (if (consp (car given)) (length (car given)) (car given))))\n\
               (defun underdog (names) (and (cdr names) (car (last names))))\n\
               (defun favour (&rest given) (and (member (car given) '(rule-2 fact-1 ant)) 0.5))\n\
               (defun closeness (a b) (and (numberp a) (numberp b) (/ (abs (- a b)) -7.0)))",
    parameters: &[
        ":cst t",
        ":cycle-hook tell",
        ":conflict-set-hook {tell|underdog}",
        ":utility-hook favour",
        ":reward-hook {tell|favour}",
        ":ppm-hook favour",
        ":sim-hook closeness :mp 2",
        ":{bl-hook|spreading-hook|noise-hook|partial-matching-hook|sji-hook|activation-offsets} favour",
        ":{retrieved-chunk-hook|retrieval-set-hook|chunk-add-hook|chunk-merge-hook|reward-notify-hook} tell",
        ":cache-sim-hook-results t",
    ],
    disturbances: &["(pbreak $rule)"],
    reports: &["(pmatches)"],
    ..Faculty::NONE
};

const IMAGINAL: Faculty = Faculty {
    name: "imaginal",
    share: 0.6,
    preamble: "(defun jot () (mod-buffer-chunk 'goal '(tag one)) 'sheet)",
    parameters: &[":imaginal-delay {0.0..0.4}", ":vidt t"],
    activities: &[
        &[
            &["{|?imaginal> state free} ==> +imaginal> {$contents|$contents|$contents|sheet}"],
            &["=imaginal> one =x ==> {=imaginal>|*imaginal>|=imaginal>} {two =x|amount $number|one $item|=key =x|}"],
            &[
                "=imaginal> {|one =x|one =a} {|?imaginal> state free} ==> {|-imaginal>|=imaginal> amount =n}",
                "=imaginal> one =x ==> =goal> a =x {|=imaginal>|+retrieval> =imaginal|+imaginal> one =b two =x}",
            ],
        ],
        &[&["==> +imaginal-action> isa generic-action action set-imaginal-{free|error}"], &["==>"]],
        &[&["==> +imaginal-action> isa simple-action action jot"], &["?imaginal> state free ==>"]],
    ],
    guards: &[
        "=imaginal> {|one $item|=key =z|two nil}",
        "?imaginal> {|-} {state busy|state free|buffer full|buffer empty}",
    ],
    extras: &[
        "==> +imaginal> $contents",
        "=imaginal> ==> {=|*}imaginal> {sheet|=a}",
        "==> {-imaginal>|@imaginal> $contents|@imaginal> sheet}",
    ],
    ..Faculty::NONE
};
