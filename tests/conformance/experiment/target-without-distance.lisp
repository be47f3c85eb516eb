;; A location that a model makes itself can be attended without a distance, but the cursor does not move to it.
(clear-all)
(define-model pointer
  (sgp :seed (4 0) :needs-mouse t)
  (chunk-type job step)
  (define-chunks (job isa job step 1) (flat screen-x 315 screen-y 316) (deep screen-x 315 screen-y 316 distance 1080))
  (goal-focus job)
  (p try-flat =goal> step 1 ?manual> state free ?visual> state free
   ==> =goal> step 2 +manual> cmd move-cursor loc flat +visual> cmd move-attention screen-pos flat)
  (p try-deep =goal> step 2 =visual> value =word ?manual> state free
   ==> =goal> step 3 !output! (saw =word) +manual> cmd move-cursor loc deep))

(install-device (open-exp-window "Pad" :visible nil))
(add-text-to-exp-window nil "x" :x 10 :y 10)
(start-hand-at-mouse)
(run 1)
(format t "~a ~a~%" (chunk-to-visual-position 'flat) (chunk-to-visual-position 'deep))
