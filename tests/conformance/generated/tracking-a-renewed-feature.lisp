; The location that tracking puts in the buffer predates a renewal of its feature, so attending to it costs a draw.
(clear-all)
(define-model spotter
  (sgp :seed (3 0) :trace-detail low :style-warnings nil)
  (chunk-type job step)
  (p attend =goal> step 0 =visual-location>
   ==> =goal> step 1 +visual> cmd move-attention screen-pos =visual-location)
  (p track =goal> step 1 =visual> ==> !eval! (remove-visual-finsts t) =goal> step 2 +visual> cmd start-tracking)
  (p stop =goal> step 2 ?visual> buffer full ==> =goal> step 3 +visual> cmd clear)
  (p again =goal> step 3 =visual-location>
   ==> =goal> step 4 +visual> cmd move-attention screen-pos =visual-location)
  (goal-focus (step 0)))
(add-visicon-features '(screen-x 100 screen-y 100))
(run 2)
(format t "~a~%" (no-output (sgp :seed)))
