;;; A baseline for `anticipating.lisp`: a doctrinal defender who throws a grenade through its opening when it hears
;;; someone near. Load it after `doctrinal.lisp`.

(define-chunks look-at-door)

(p hear-someone-near
   =goal> style doctrinal step hold opening =opening
   =aural-location> friend nil - kind shot - kind blast - kind grenade < range 8
   ?weapon> grenades t
   ==>
   =goal> step look-at-door
   +space> name =opening)

(p wait-for-door
   =goal> step look-at-door opening =opening
   =space> closed t
   ?visual> enemy nil
   ==>
   +space> name =opening)

(p stop-waiting-for-door
   =goal> step look-at-door
   ?visual> enemy t
   ==>
   =goal> step hold)

(p throw-at-noise
   =goal> step look-at-door opening =opening
   =space> closed nil
   ?weapon> state free
   ==>
   =goal> step hold
   +weapon> isa throw at =opening ahead 1.5)

(spp hear-someone-near :u 10)
