;;; Blends two prices, and then waits for most of two long runs.
(clear-all)
(require-extra "blending")
(define-model blender
  (sgp :v nil :esc t :tmp 1 :lf 0.1 :rt -1)
  (chunk-type offer shop price)
  (chunk-type task step)
  (define-chunks north south ask wait)
  (add-dm (cheap shop north price 2) (dear shop north price 6) (far shop south price 9))
  (set-base-levels (cheap 1) (dear 0))
  (goal-focus (step ask))
  (p ask =goal> step ask ==> =goal> step wait +blending> shop north))

(defun task () (run-full-time 4) (run-full-time 4))
