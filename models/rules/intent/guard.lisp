;;; A mobile guard. It asks about its own opponent, or once that one is down about the nearest, and fires at any enemy
;;; that comes into view. Add a file that says where to go: anticipate.lisp, react.lisp or chase.lisp.

(clear-all)

(define-model guard
  (sgp :esc t)

  (chunk-type guarding opponent)
  (goal-focus (isa guarding))

  (p ask-about-opponent
     =goal> opponent =unit
     ?intent> state free buffer empty
     ==>
     +intent> name =unit)

  (p find-opponent-down
     =goal> - opponent nil
     ?intent> buffer failure
     ==>
     =goal> opponent nil)

  (p ask-about-nearest
     =goal> opponent nil
     ?intent> state free - buffer full
     ==>
     +intent> kind unit)

  (p find-stranger
     ?visual> unknown t state free
     ?visual-location> - buffer full
     ==>
     +visual-location> relation unknown up t)

  (p identify
     =visual-location> name =figure
     ?visual> state free
     ==>
     +visual> isa move-attention object =figure)

  (p fire
     ?visual> enemy t
     ?weapon> state free loaded t
     ==>
     +weapon> isa fire at threat mode aimed))
