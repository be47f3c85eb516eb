;;; An aerial observer. It flies to the unit that it has chosen and stays over it until the predictor has judged it.
;;; Add round-robin.lisp or by-threat.lisp, which choose the unit.

(clear-all)

(define-model observer
  (sgp :esc t)

  (chunk-type watching step unit last)
  (define-chunks choose follow-unit)
  (goal-focus (isa watching step choose last 0))

  (p take-up
     =goal> - step follow-unit
     =intent> name =unit index =index x =x y =y
     ==>
     =goal> step follow-unit unit =unit last =index
     +body> isa move x =x y =y pace run
     +intent> name =unit)

  (p keep-over
     =goal> step follow-unit unit =unit
     =intent> > age 1.5 x =x y =y
     ==>
     +body> isa move x =x y =y pace run
     +intent> name =unit)

  (p leave-judged
     =goal> step follow-unit
     =intent> <= age 1.5
     ==>
     =goal> step choose)

  (p leave-lost
     =goal> step follow-unit
     ?intent> buffer failure
     ==>
     =goal> step choose))
