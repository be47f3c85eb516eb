;;; Keeps on the move from one haunt to the next. When it sees a stranger it makes for a place out of that one's
;;; sight, and then goes on.
;;;
;;; Goal: `pace`, and `places`, a set of places that the scenario has drawn at random.

(clear-all)

(define-model hider
  (sgp :esc t)

  (chunk-type evasion step pace places)
  (define-chunks haunt roaming choosing alarmed slipping-away)
  (goal-focus (isa evasion step roaming pace walk places haunt))

  (p choose-haunt
     =goal> step roaming places =places
     ?body> state free
     ==>
     =goal> step choosing
     +space> kind place type =places index lowest < range 60 :attended nil)

  (p start-over
     =goal> step choosing places =places
     ?space> buffer failure
     ==>
     +space> kind place type =places > range 1 :attended nil :fresh t)

  (p go-to-haunt
     =goal> step choosing pace =pace
     =space> name =place
     ==>
     =goal> step roaming
     +body> isa move to =place pace =pace)

  (p take-alarm
     =goal> step roaming
     =visual-location> name =who relation unknown up t
     ==>
     =goal> step alarmed
     +space> kind hiding :from =who)

  (spp take-alarm :u 1)

  (p slip-away
     =goal> step alarmed pace =pace
     =space> name =spot
     ==>
     =goal> step slipping-away
     +body> isa move to =spot pace =pace)

  (p nowhere-to-hide
     =goal> step alarmed pace =pace
     ?space> buffer failure
     ==>
     =goal> step slipping-away
     +body> isa flee distance 25 pace =pace)

  (p breathe-again
     =goal> step slipping-away
     ?body> state free
     ==>
     =goal> step roaming))
