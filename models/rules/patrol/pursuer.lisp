;;; Reynolds' pursuit: steers, several times a second, for where the guard would be if it kept its velocity.
;;;
;;; Goal: `pace`, and `lead`, the seconds that it looks ahead for each metre between the two.

(clear-all)

(define-model pursuer
  (sgp :esc t)

  (chunk-type chase step guard pace lead)
  (define-chunks spotting asking aiming steering)
  (goal-focus (isa chase step spotting pace walk lead 0.5))

  (p look-round
     =goal> step spotting
     ?body> state free
     ?visual> unknown nil
     ==>
     +body> isa scan arc 360)

  (p spot-guard
     =goal> step spotting
     ?visual> unknown t
     ==>
     =goal> step asking
     +patrol> kind habit)

  (p keep-eyes-on-guard
     =goal> step asking
     =patrol> name =guard
     ==>
     =goal> step aiming guard =guard
     +body> isa watch to =guard)

  (p aim
     =goal> step aiming guard =guard lead =lead
     ==>
     =goal> step steering
     +patrol> kind extrapolation about =guard lead =lead)

  (p steer
     =goal> step steering pace =pace
     =patrol> name =spot
     ==>
     =goal> step aiming
     +body> isa move to =spot pace =pace)

  (p lose-guard
     =goal> step steering
     ?patrol> buffer failure
     ==>
     =goal> step spotting))
