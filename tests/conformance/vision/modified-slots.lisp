;; A modification's new slots get their columns in ACT-R's order, and an empty display changes by exactly 0.
(clear-all)
(define-model watcher (sgp :seed (5 0) :v nil))

(delete-all-visicon-features)
(run-full-time 0.1)
(buffer-status visual)
(let ((spot (first (add-visicon-features '(screen-x 10 screen-y 20 color red)))))
  (run-full-time 0.1)
  (modify-visicon-features (list spot 'value '(nil 7) 'width 15 'color nil))
  (run-full-time 0.1)
  (print-visicon))
