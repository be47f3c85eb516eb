;;; Makes a doctrinal defender act on its side's predictor. Load it after `doctrinal.lisp`.
;;;
;;; It keeps asking by which opening the opponents will come into its room, and when. It faces that one, and no longer
;;; stops to identify a stranger. While they gather outside, it throws a grenade through the opening.

(define-chunks look-at-door toss)

(p start-clock
   =goal> style doctrinal step hold
   ?temporal> buffer empty
   ==>
   +temporal> isa time)

(p ask-what-comes
   =goal> style doctrinal step hold room =room
   =temporal> > ticks 14 ; about half a second
   ?visual> enemy nil unknown nil
   ==>
   +temporal> isa time
   +intent> kind opening beyond =room :ahead 8 chance highest)

(p expect-nothing
   =goal> style doctrinal
   =intent> kind opening < chance 0.5
   ==>)

;;; group: readiness

(p get-ready
   =goal> style doctrinal step hold
   =intent> kind opening name =opening >= chance 0.5
   ==>
   =goal> alert t opening =opening
   +body> isa turn to =opening)

;;; group: preemption

(p expect-entry
   =goal> style doctrinal step hold
   =intent> kind opening name =opening >= chance 0.5 < eta 6
   ?weapon> grenades t
   ==>
   =goal> step look-at-door alert t opening =opening
   +space> name =opening)

;;; end of group

(p wait-for-door
   =goal> step look-at-door
   =space> closed t
   ==>
   =goal> step hold)

(p find-door-open
   =goal> step look-at-door
   =space> closed nil
   ==>
   =goal> step toss)

(p throw-at-stack
   =goal> step toss opening =opening
   ?weapon> state free
   ==>
   =goal> step hold
   +weapon> isa throw at =opening ahead 1.5)

(spp (expect-entry :u 10) (ask-what-comes :u -5))
