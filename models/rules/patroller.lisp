;;; Goes from objective to objective, nearest first, sweeping its gaze as it walks. It identifies every stranger, turns
;;; towards an enemy's shots, crouches to fire, and gets out of sight when it is suppressed.

(clear-all)

(define-model patroller
  (sgp :esc t :egs 0.2)

  (chunk-type patrol step objectives objective)
  (define-chunks choose chosen setting-out walking looking fighting seeking-cover withdrawing objective)
  (goal-focus (isa patrol step choose objectives objective))

  ;; Moving

  (p choose-objective
     =goal> step choose objectives =type
     ==>
     =goal> step chosen
     +space> kind place type =type :attended nil)

  (p start-again
     =goal> step chosen objectives =type
     ?space> buffer failure
     ==>
     +space> kind place type =type :attended nil :fresh t)

  (p note-objective
     =goal> step chosen
     =space> name =objective
     ==>
     =goal> step setting-out objective =objective)

  (p stand-up
     =goal> step setting-out
     ?body> stance crouching state free
     ==>
     +body> isa stance to standing)

  (p set-out
     =goal> step setting-out objective =objective
     ?body> stance standing
     ==>
     =goal> step walking
     +body> isa move to =objective within 3)

  ;; Looking

  (p sweep-on-the-way
     =goal> step walking
     ?body> doing move moving t
     ==>
     =goal> step looking
     +body> isa scan arc 100 repeat t)

  (p move-on
     =goal> step looking
     ?body> doing nothing
     ==>
     =goal> step choose)

  (p give-up-objective
     =goal> step walking
     ?body> doing nothing
     ==>
     =goal> step choose)

  (p turn-to-shot
     =goal> step looking
     =aural-location> kind shot friend nil name =sound
     ==>
     +body> isa scan to =sound arc 60 repeat t)

  (p find-stranger
     ?visual> unknown t state free
     ?visual-location> - buffer full
     ==>
     +visual-location> relation unknown up t)

  (p identify
     =visual-location> name =figure relation unknown
     ?visual> state free
     ==>
     +visual> isa move-attention object =figure)

  (p glance-at-friend
     =visual-location> - relation unknown
     ==>)

  ;; Fighting

  (p halt
     =goal> step looking
     ?visual> enemy t
     ?weapon> loaded t
     ==>
     =goal> step fighting
     +body> isa stop)

  (p crouch
     =goal> step fighting
     ?body> stance standing state free
     ==>
     +body> isa stance to crouching)

  (p fire-aimed
     =goal> step fighting
     ?visual> enemy t
     ?body> suppressed nil
     ?weapon> state free loaded t
     ==>
     +weapon> isa fire at threat mode aimed)

  (p fire-hastily
     =goal> step fighting
     ?visual> enemy t
     ?body> suppressed t
     ?weapon> state free loaded t
     ==>
     +weapon> isa fire at threat mode hasty)

  (p seek-cover
     =goal> step fighting
     ?body> suppressed t
     ==>
     =goal> step seeking-cover
     +space> kind hiding)

  (p withdraw
     =goal> step seeking-cover
     =space> name =spot
     ==>
     =goal> step withdrawing
     +body> isa move to =spot pace run)

  (p stand-fast
     =goal> step seeking-cover
     ?space> buffer failure
     ==>
     =goal> step fighting)

  (p recover
     =goal> step withdrawing
     ?body> doing nothing suppressed nil
     ==>
     =goal> step setting-out)

  (p resume
     =goal> step fighting
     ?visual> enemy nil
     ?weapon> state free
     ==>
     =goal> step setting-out)

  (p break-off
     =goal> step fighting
     ?weapon> loaded nil
     ==>
     =goal> step setting-out))
