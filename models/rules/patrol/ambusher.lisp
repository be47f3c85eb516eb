;;; Keeps still until a guard's route is known. Then it goes to the place on the route that is hidden longest from the
;;; guard's approach, crouches facing the way that the guard will come, and springs when it is close.
;;;
;;; Goal: `pace`, `plan` (the kind of meeting to ask for) and `spare` (seconds in which to settle).

(clear-all)

(define-model ambusher
  (sgp :esc t)

  (chunk-type ambush step plan pace spare heading)
  (define-chunks studying approaching settling lurking springing)
  (goal-focus (isa ambush step studying plan best-meeting pace walk spare 3))

  (p plan-ambush
     =goal> step studying plan =plan pace =pace spare =spare
     ?patrol> due t - buffer full
     ==>
     +patrol> kind =plan pace =pace spare =spare)

  (p approach
     =goal> step studying pace =pace
     =patrol> name =spot heading =heading
     ==>
     =goal> step approaching heading =heading
     +body> isa move to =spot pace =pace)

  (p face-the-approach
     =goal> step approaching heading =heading
     ?body> state free
     ==>
     =goal> step settling
     +body> isa turn heading =heading)

  (p crouch
     =goal> step settling
     ==>
     =goal> step lurking
     +body> isa stance to crouching)

  (p look-out
     =goal> step lurking
     ?visual> unknown t
     ?visual-location> - buffer full
     ==>
     +visual-location> relation unknown up t)

  (p spring
     =goal> step lurking
     =visual-location> name =guard relation unknown <= range 3
     ==>
     =goal> step springing
     +body> isa move to =guard pace run)

  (p bide
     =goal> step lurking
     =visual-location> > range 3
     ==>
     -visual-location>)

  (p give-up-lurking
     =goal> step lurking
     ?patrol> due t
     ==>
     =goal> step studying
     +body> isa stance to standing)

  (p give-up-springing
     =goal> step springing
     ?patrol> due t
     ==>
     =goal> step studying
     +body> isa stance to standing))
