;;; Rides from stop to stop, and adds up the fares. It has two mistakes, which docs/modelling/debugging.md finds.

(clear-all)

(define-model commuter
  (sgp :esc t :lf 0.1 :rt -2 :ans 0.2 :seed (1 0) :trace-detail low)

  (chunk-type leg from to fare)
  (chunk-type trip at destination paid step)
  (define-chunks home market office ask aks recall ride done)
  (add-dm (first-leg from home to market fare 2)
          (second-leg from market to office fare 3))
  (goal-focus (isa trip at home destination office paid 0 step ask))

  (p ask
     =goal> step ask at =here - destination =here
     ==>
     =goal> step recall
     +retrieval> from =here)

  (p pay
     =goal> step recall paid =paid
     =retrieval> fare =fare
     ==>
     !bind! =total (+ =paid =fare)
     =goal> step ride paid =total)

  (p ride
     =goal> step ride
     =retrieval> to =there
     ==>
     =goal> step aks at =there)

  (p arrive
     =goal> step ask at =here destination =here paid =paid
     ==>
     =goal> step done
     !output! (arrived for =paid)))
