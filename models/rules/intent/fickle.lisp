;;; To go with raider.lisp: picks its target anew on a whim, about once in five minutes.
;;;
;;; About every five seconds the whim competes with carrying on. With this noise, its lower utility wins one time in 60.

(sgp :egs 1)

(p start-the-clock
   ?temporal> buffer empty state free
   ==>
   +temporal> isa time)

(p stay-the-course
   =goal> choosing nil
   =temporal> >= ticks 40
   ==>
   +temporal> isa time)

(p change-mind
   =goal> choosing nil
   =temporal> >= ticks 40
   ==>
   =goal> choosing start
   +temporal> isa time)

(spp change-mind :u -5.6)
