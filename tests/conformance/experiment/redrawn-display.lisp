;; Redrawing a window keeps the marks of what looks the same, and a remembered location leads to the new feature.
(clear-all)
(define-model proofreader
  (sgp :seed (21 0) :trace-detail low)
  (chunk-type job place)
  (define-chunks (job isa job))
  (goal-focus job)
  (p look =goal> =visual-location> ?visual> state free
   ==> +visual> cmd move-attention screen-pos =visual-location)
  (p next =goal> =visual> value =word screen-pos =place ?visual> state free
   ==> =goal> place =place !output! (read =word) +visual-location> :attended nil))

(install-device (open-exp-window "Proof" :visible nil))
(dolist (line '("A  B  C" "A  B  C" "A  D  C" "A  B  C"))
  (clear-exp-window)
  (add-text-to-exp-window nil line :x 20 :y 40)
  (run-full-time 1.2)
  (print-visicon))
(format t "~a~%" (no-output (sgp :seed)))
