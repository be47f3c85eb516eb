; A production that is defined again earns the reward for its old self's selections.
(clear-all)
(define-model heir
  (sgp :esc t :ul t :trace-detail low :style-warnings nil)
  (chunk-type job step)
  (p work =goal> step 1 ==> =goal> step 2)
  (goal-focus (step 1)))
(run 1)
(p work =goal> step 7 ==> -goal>)
(trigger-reward 5)
(run 1)
(spp work :u)
