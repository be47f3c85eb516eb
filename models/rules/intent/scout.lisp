;;; An observer on foot. It watches the room that matters most from the next one, keeps out of the opponents' way,
;;; and reports by radio. Name it in `intent.reporters`, so that the predictor learns only what it has reported.
;;;
;;;   safety -> threatening -> uncertain -> find-view -> approach -> watch -> safety
;;;        `-> refuge -> withdraw -> safety

(clear-all)

(define-model scout
  (sgp :esc t :egs 0.2)

  (chunk-type scouting step subject)
  (define-chunks begin-round safety threatening uncertain find-view find-post refuge withdraw report)
  (goal-focus (isa scouting step begin-round))

  ;;; A round takes as long as its report, and a little more.

  (p ask-whether-safe
     =goal> step begin-round
     ?signal> state free
     ==>
     =goal> step safety
     +signal> isa radio to self message report
     +intent> kind room here t)

  (p find-no-prediction
     =goal> step safety
     ?intent> buffer failure
     ==>
     =goal> step begin-round)

  ;;; Keeping out of the way

  (p look-for-refuge
     =goal> step safety
     =intent> >= chance 0.4
     ==>
     =goal> step refuge
     +intent> kind room here nil < chance 0.1)

  (p slip-away
     =goal> step refuge
     =intent> name =room
     ==>
     =goal> step withdraw subject nil
     +body> isa move to =room pace run)

  (p find-no-refuge
     =goal> step refuge
     ?intent> buffer failure
     ==>
     =goal> step begin-round)

  (p reach-refuge
     =goal> step withdraw
     ?body> state free
     ==>
     =goal> step begin-round)

  ;;; Choosing what to watch: the room where the others are most threatened, or else the one most in doubt.

  (p ask-for-threat
     =goal> step safety
     =intent> < chance 0.4
     ==>
     =goal> step threatening
     +intent> kind room here nil > threat 0.4 > doubt 0.3 threat highest)

  (p ask-for-doubt
     =goal> step threatening
     ?intent> buffer failure
     ==>
     =goal> step uncertain
     +intent> kind room here nil > doubt 0.3 doubt highest)

  (p take-up-threat
     =goal> step threatening
     =intent> name =room
     ==>
     =goal> step find-view
     +space> kind opening approach t :from =room)

  (p take-up-doubt
     =goal> step uncertain
     =intent> name =room
     ==>
     =goal> step find-view
     +space> kind opening approach t :from =room)

  (p find-nothing-to-watch
     =goal> step uncertain
     ?intent> buffer failure
     ==>
     =goal> step begin-round)

  ;;; Watching, from just inside the opening that leads there

  (p take-up-view
     =goal> step find-view - subject =opening
     =space> name =opening room =here
     ==>
     =goal> step begin-round subject =opening
     +body> isa move to =opening spot threshold room =here along 0.7 face =opening)

  (p keep-view
     =goal> step find-view subject =opening
     =space> name =opening
     ==>
     =goal> step begin-round)

  (p find-no-view
     =goal> step find-view
     ?space> buffer failure
     ==>
     =goal> step begin-round))
