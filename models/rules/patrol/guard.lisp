;;; Walks a closed route for good, a little differently each time. Before every leg it picks one of three speeds, and
;;; passes the waypoint to the left, to the right or dead on. The productions tie, so noise makes each choice.
;;;
;;; Goal: `route`; the speeds `slow`, `usual` and `brisk`; and `sway`, the metres by which it may miss a waypoint.

(clear-all)

(define-model guard
  (sgp :esc t :egs 0.2)

  (chunk-type rounds step route slow usual brisk sway waypoint speed)
  (define-chunks beat find-route locating choose-speed ready)
  (goal-focus (isa rounds step find-route route beat slow 1.41 usual 1.5 brisk 1.59 sway 0.3))

  (p find-nearest-waypoint
     =goal> step find-route route =route
     ==>
     =goal> step locating
     +space> kind place route =route)

  (p note-next-waypoint
     =goal> step locating
     =space> next =next
     ==>
     =goal> step choose-speed waypoint =next)

  (p dawdle
     =goal> step choose-speed slow =speed
     ==>
     =goal> step ready speed =speed)

  (p keep-pace
     =goal> step choose-speed usual =speed
     ==>
     =goal> step ready speed =speed)

  (p hurry
     =goal> step choose-speed brisk =speed
     ==>
     =goal> step ready speed =speed)

  ;; The leg after this one is looked up on the way, so the guard does not halt at a waypoint.

  (p walk-straight
     =goal> step ready waypoint =waypoint speed =speed
     ?body> state free
     ==>
     =goal> step locating
     +body> isa move to =waypoint speed =speed within 0.3
     +space> name =waypoint)

  (p veer-left
     =goal> step ready waypoint =waypoint speed =speed sway =sway
     ?body> state free
     ==>
     =goal> step locating
     +body> isa move to =waypoint aside =sway side left speed =speed within 0.3
     +space> name =waypoint)

  (p veer-right
     =goal> step ready waypoint =waypoint speed =speed sway =sway
     ?body> state free
     ==>
     =goal> step locating
     +body> isa move to =waypoint aside =sway side right speed =speed within 0.3
     +space> name =waypoint))
