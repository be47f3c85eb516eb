;;; An adaptive defender: before each engagement it chooses between the reactive and the doctrinal repertoire, and
;;; learns from the reward that the scenario gives at the end.
;;;
;;; Load it after `reactive.lisp`, `doctrinal.lisp` and `lookout.lisp`, in a group with `learns = true`.

(clear-all)

(define-model adaptive
  ;; The noise is in the units of the reward, which `adaptive.toml` puts at 200 for each loss.
  (sgp :esc t :ul t :alpha 0.1 :egs 20)

  (chunk-type defend style step room opening post partner orders turn)
  (define-chunks undecided reactive doctrinal start)
  (goal-focus (isa defend style undecided))

  (p choose-reactive
     =goal> style undecided
     ==>
     =goal> style reactive step start)

  (p choose-doctrinal
     =goal> style undecided
     ==>
     =goal> style doctrinal step start))
