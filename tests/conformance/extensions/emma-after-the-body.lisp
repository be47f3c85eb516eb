;; EMMA is reset after the model's body, and a change of the display unmarks an encoding that still waits for its time.
(clear-all)
(require-extra "emma")
(define-model reader
  (sgp :seed (3 0) :emma t :trace-detail high)
  (set-eye-location '(500 400))
  (register-feature-frequency "far" 0.0001)
  (p look =visual-location> ?visual> state free ?goal> buffer empty
     ==> +goal> +visual> cmd move-attention screen-pos =visual-location))
(print (current-eye-location))
(add-visicon-features '(screen-x 700 screen-y 500 value "far"))
(schedule-event 0.1 (lambda () (add-visicon-features '(screen-x 10 screen-y 10 value "near"))) :output nil)
(print (nth-value 1 (run 1)))
