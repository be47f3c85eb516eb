;;; Hunting a defender who has fled. Load it after `attacker.lisp` and `lookout.lisp`.
;;;
;;; Before the lead picks the nearest door, it asks its belief which room is likeliest to hold someone whom the team
;;; has lost from sight. If that room is likely enough and next door, the team goes there first, cleared or not. When
;;; the whole floor seems clear, it goes there from any distance. A trail that has gone cold is given up.
;;;
;;;   choose or finished -> check-trail -> weigh-rooms -> find-way-in -> stack,   or back to the usual search

(chunk-type (hunting-mission (:include mission)) instead) ; the step that the hunt has put off
(define-chunks check-trail weigh-rooms find-way-in no-trail)

(p think-of-the-fugitive
   =goal> step choose
   ?imaginal> state free buffer empty
   ?belief> lost t
   ==>
   =goal> step check-trail instead choose
   +belief> kind quarry > age 90)

(p think-who-slipped-past
   =goal> step finished
   ?belief> lost t
   ==>
   =goal> step check-trail instead finished
   +belief> kind quarry > age 240)

(p give-up-cold-trail
   =goal> step check-trail
   =belief> name =fugitive
   ==>
   =goal> step no-trail
   +belief> kind abandon about =fugitive)

(p ask-for-likeliest-room
   =goal> step check-trail here =here
   ?belief> buffer failure
   ==>
   =goal> step weigh-rooms
   +belief> kind room - name =here > probability 0.3 probability highest)

(p look-for-door-from-here
   =goal> step weigh-rooms instead choose here =here
   =belief> name =room
   ==>
   =goal> step find-way-in
   +space> kind opening room =here beyond =room - shape outside)

(p look-for-any-door
   =goal> step weigh-rooms instead finished
   =belief> name =room
   ==>
   =goal> step find-way-in room =room
   +space> kind opening room =room)

(p hunt-next-door
   =goal> step find-way-in instead choose here =here search =search
   =space> name =door beyond =room side =side
   ==>
   =goal> step stack legs idle drill door place =door room =room side =side
   +signal> isa radio message door place =door room =here about =room side =side value =search)

(p hunt-across-the-floor
   =goal> step find-way-in instead finished room =room search =search
   =space> name =door beyond =here
   ==>
   =goal> step stack legs idle drill door place =door here =here side near
   +signal> isa radio message door place =door room =here about =room side near value =search)

;;; Going back to the usual search

(p find-no-likely-room
   =goal> step weigh-rooms
   ?belief> buffer failure
   ==>
   =goal> step no-trail)

(p find-no-way-in
   =goal> step find-way-in
   ?space> buffer failure
   ==>
   =goal> step no-trail)

(p take-nearest-opening
   =goal> step no-trail instead choose here =here
   ==>
   =goal> step consider
   +space> kind opening room =here - shape outside :attended nil :fresh t)

(p search-afresh
   =goal> step no-trail instead finished
   ==>
   =goal> step begin)

(spp (think-of-the-fugitive :u 10) (think-who-slipped-past :u 10))
