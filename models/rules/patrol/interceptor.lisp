;;; Add this to pursuer.lisp. It pursues until the guard's route is known. Then it walks to the first place that it
;;; can reach before the guard, and holds to that plan until the guard is overdue.

(define-chunks planning waiting)

(p plan-meeting
   =goal> step aiming guard =guard pace =pace
   ==>
   =goal> step planning
   +patrol> kind first-meeting about =guard pace =pace)

(spp plan-meeting :u 1)

(p pursue-meanwhile
   =goal> step planning guard =guard lead =lead
   ?patrol> buffer failure
   ==>
   =goal> step steering
   +patrol> kind extrapolation about =guard lead =lead)

(p go-to-meeting
   =goal> step planning pace =pace
   =patrol> name =spot
   ==>
   =goal> step waiting
   +body> isa move to =spot pace =pace)

(p give-up-waiting
   =goal> step waiting
   ?patrol> due t
   ==>
   =goal> step aiming)
