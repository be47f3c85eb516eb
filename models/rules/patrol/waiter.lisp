;;; A baseline, to add to pursuer.lisp: it walks to where it first saw the guard, and waits for it to come round.

(define-chunks marking waiting)

(p mark-the-spot
   =goal> step aiming guard =guard
   ==>
   =goal> step marking
   +patrol> kind extrapolation about =guard lead 0)

(spp mark-the-spot :u 1)

(p go-and-wait
   =goal> step marking pace =pace
   =patrol> name =spot
   ==>
   =goal> step waiting
   +body> isa move to =spot pace =pace)

(p miss-the-spot
   =goal> step marking
   ?patrol> buffer failure
   ==>
   =goal> step spotting)
