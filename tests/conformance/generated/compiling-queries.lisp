; A buffer that two productions only query never keeps them apart, and the first one's query stands for both.
(clear-all)
(define-model watcher
  (sgp :epl t :trace-detail low :style-warnings nil)
  (chunk-type job step)
  (p look =goal> step 0 ==> =goal> step 1 +visual-location>)
  (p nothing =goal> step 1 ?visual-location> buffer failure ==> =goal> step 2)
  (p empty =goal> step 2 ?visual-location> buffer empty ==> =goal> step 3)
  (p free =goal> step 3 ?visual-location> state free ==> =goal> step 4)
  (goal-focus (step 0)))
(run 1)
(pp)
