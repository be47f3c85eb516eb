;;; What the five postures share: a way to the goal's `destination`, made of legs with rests between them.
;;;
;;; A posture's own file plans each leg. At `step plan` it sets:
;;;
;;;   speed, stance   how to move; crouching slows a speed to 0.6 of itself, and lying to 0.25
;;;   stray           how far to one side to aim, for each metre still to go
;;;   length          how long the leg lasts, in ticks of the mind's clock
;;;   rest, cover     how many ticks to wait after it, and in which stance; with `rest nil` it goes straight on
;;;
;;; The clock slows as it runs: 30 ticks are about 2 s, 40 are 5 s and 50 are 13 s. It is noisy, and each mind's has
;;; a rate of its own. Once an enemy has been identified, `alerted` is `t` for good.

(clear-all)

(define-model walker
  (sgp :esc t :egs 0.5)

  (chunk-type crossing destination step alerted speed stance stray length rest cover)
  (define-chunks plan planned aiming walking halting resting)
  (goal-focus (isa crossing step plan))

  ;; A leg

  (p take-bearing
     =goal> step planned destination =destination stance =stance
     ==>
     =goal> step aiming
     +body> isa stance to =stance
     +space> name =destination)

  (p bear-left
     =goal> step aiming speed =speed stray =stray
     =space> name =destination range =range > range 15
     ==>
     =goal> step walking
     +body> isa move to =destination aside =range spacing =stray side left speed =speed
     +temporal> isa time)

  (p bear-right
     =goal> step aiming speed =speed stray =stray
     =space> name =destination range =range > range 15
     ==>
     =goal> step walking
     +body> isa move to =destination aside =range spacing =stray side right speed =speed
     +temporal> isa time)

  (p go-straight
     =goal> step aiming speed =speed
     =space> name =destination <= range 15 > range 0.5
     ==>
     =goal> step walking
     +body> isa move to =destination speed =speed
     +temporal> isa time)

  (p leg-is-long-enough
     =goal> step walking length =ticks
     =temporal> >= ticks =ticks
     ==>
     =goal> step halting)

  (p leg-has-run-out
     =goal> step walking
     ?body> doing nothing
     ==>
     =goal> step halting)

  ;; A rest

  (p go-straight-on
     =goal> step halting rest nil
     ==>
     =goal> step plan)

  (p halt
     =goal> step halting rest =ticks
     ==>
     =goal> step resting
     +body> isa stop
     +temporal> isa time)

  (p get-down
     =goal> step resting cover =cover
     ?body> - stance =cover state free
     ==>
     +body> isa stance to =cover)

  (p rest-is-over
     =goal> step resting rest =ticks
     =temporal> >= ticks =ticks
     ==>
     =goal> step plan)

  ;; Noticing the opponent

  (p identify
     =visual-location> name =figure relation unknown
     ?visual> state free
     ==>
     +visual> isa move-attention object =figure)

  (p become-alert
     =goal> alerted nil
     =visual> relation enemy
     ==>
     =goal> alerted t))
