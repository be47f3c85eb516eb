;;; Walks to each room in turn, nearest first. It identifies every stranger, and fires at enemies.

(clear-all)

(define-model searcher
  (sgp :esc t :egs 0.2)

  (chunk-type search step)
  (define-chunks choose chosen walking looking)
  (goal-focus (isa search step choose))

  ;; Searching

  (p choose-room
     =goal> step choose
     ==>
     =goal> step chosen
     +space> kind room :attended nil)

  (p start-again
     =goal> step chosen
     ?space> buffer failure
     ==>
     +space> kind room :attended nil :fresh t)

  (p walk-to-room
     =goal> step chosen
     =space> name =room
     ==>
     =goal> step walking
     +body> isa move to =room)

  (p look-round
     =goal> step walking
     ?body> state free
     ?visual> enemy nil
     ==>
     =goal> step looking
     +body> isa scan arc 300)

  (p move-on
     =goal> step looking
     ?body> state free
     ?visual> enemy nil unknown nil
     ==>
     =goal> step choose)

  ;; Meeting someone

  (p find-stranger
     ?visual> unknown t state free
     ?visual-location> - buffer full
     ==>
     +visual-location> relation unknown up t)

  (p identify
     =visual-location> name =figure
     ?visual> state free
     ==>
     +visual> isa move-attention object =figure)

  (p halt
     ?visual> enemy t
     ?body> doing move
     ==>
     +body> isa stop)

  (p fire
     ?visual> enemy t
     ?weapon> state free loaded t
     ==>
     +weapon> isa fire at threat mode aimed))
