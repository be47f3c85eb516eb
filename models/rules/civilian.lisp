;;; A civilian. When it hears shooting or a stranger appears, it hides or flees; noise decides which.

(clear-all)

(define-model civilian
  (sgp :esc t :egs 0.5)

  (chunk-type keep-safe step danger)
  (define-chunks calm alarmed seek-hiding seek-exit running cowering)
  (goal-focus (isa keep-safe step calm))

  (p hear-shooting
     =goal> step calm
     =aural-location> name =sound - kind footsteps - kind door - kind voice
     ==>
     =goal> step alarmed danger =sound)

  (p see-stranger
     =goal> step calm
     =visual-location> name =figure relation unknown moving t
     ==>
     =goal> step alarmed danger =figure)

  (p hide
     =goal> step alarmed danger =danger
     ==>
     =goal> step seek-hiding
     +space> kind hiding escape t :from =danger)

  (p flee
     =goal> step alarmed danger =danger
     ==>
     =goal> step seek-exit
     +space> kind opening escape t :from =danger)

  (p run-to-hiding-place
     =goal> step seek-hiding
     =space> name =spot
     ==>
     =goal> step running
     +body> isa move to =spot pace run)

  (p run-to-next-room
     =goal> step seek-exit
     =space> beyond =room
     ==>
     =goal> step running
     +body> isa move to =room pace run)

  (p freeze
     =goal> - step calm - step alarmed - step running - step cowering
     ?space> buffer failure
     ==>
     =goal> step running)

  (p cower
     =goal> step running
     ?body> state free
     ==>
     =goal> step cowering
     +body> isa stance to prone
     +temporal> isa time)

  (p calm-down
     =goal> step cowering
     =temporal> > ticks 55 ; about 20 s
     ==>
     =goal> step calm
     +body> isa stance to standing))
