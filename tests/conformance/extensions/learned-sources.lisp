;; Under associative learning `:sjis` lists the sources that a chunk has met, and uses at one time count together.
(dolist (ol '(t nil 1))
  (clear-all)
  (require-extra "associative-learning")
  (eval `(define-model learner
           (sgp :esc t :v nil :mas 2 :eal 0.5 :al-show nil :ga 1 :imaginal-activation 1 :ol ,ol :rt -5 :lf 0.05)
           (chunk-type fact cue unused)
           (add-dm (ant) (bee) (cat) (one cue ant unused cat) (two cue bee))
           (p ask ?retrieval> state free buffer empty ?imaginal> state free =goal> cue =cue
              ==> +retrieval> cue =cue +imaginal> cue =cue)
           (p ant =retrieval> cue ant =imaginal> ==> +goal> cue bee)
           (p bee =retrieval> cue bee =imaginal> ==> +goal> cue ant)
           (goal-focus (cue ant))))
  (run 2)
  (sdp (one two) :sjis :activation))
