;;; Picking up what is found. Load this after `attacker.lisp` and `lookout.lisp`.
;;;
;;; The engine reports a thing as a neutral figure while it is in view, and walking onto it picks it up.

(clear-all)

(define-model collector
  (p go-to-thing
     =goal>
     =visual> relation neutral up t x =x y =y
     ==>
     =goal> step collect legs nil
     +body> isa move x =x y =y)

  (p go-on-searching
     =goal> step collect
     ?body> state free
     ==>
     =goal> step begin)

  (spp (go-to-thing :u 20)))
