;;; Makes an attacker hasty. Load it after `attacker.lisp`.
;;;
;;; The team runs from door to door. The lead goes in without waiting for the second or throwing a grenade, and the
;;; others pile in behind it. They only glance round a room, and mostly fire without aiming.

(p rush-to-door
   =goal> step stack legs idle place =place here =here side =side
   ?visual> enemy nil
   ==>
   =goal> legs moving
   +body> isa move to =place spot stack side =side room =here pace run)

(p rush-in
   =goal> step wait
   ==>
   =goal> step ready)

(p pile-in
   =goal> step stack
   =inbox> message go
   ?body> - rank 1
   ==>
   =goal> step enter legs idle side far)

(p pile-in-from-cover
   =goal> step covering
   =inbox> message go
   ==>
   =goal> step enter legs idle)

(p glance
   =goal> step sweep legs idle room =room
   ?body> state free
   ?visual> enemy nil unknown nil
   ==>
   =goal> legs moving
   +body> isa scan to =room arc 60)

(p rush-across
   =goal> step advance legs idle x =x y =y heading =heading
   ?visual> enemy nil
   ==>
   =goal> legs moving
   +body> isa move x =x y =y pace run)

(p rush-out
   =goal> step come-out legs idle place =door here =here
   ?visual> enemy nil
   ==>
   =goal> legs moving
   +body> isa move to =door spot threshold room =here within 0.5 pace run)

(spp (rush-to-door :u 7) (rush-in :u 7) (pile-in :u 12) (pile-in-from-cover :u 7) (glance :u 7) (rush-across :u 7)
     (rush-out :u 7) (fire-hastily :u 11))
