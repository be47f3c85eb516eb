;;; A civilian who walks from shop to shop, nearest first. It looks at strangers, and runs from a shot.

(clear-all)

(define-model resident
  (sgp :esc t :egs 0.2)

  (chunk-type outing step haunts)
  (define-chunks choose chosen going shop)
  (goal-focus (isa outing step choose haunts shop))

  (p choose-place
     =goal> step choose haunts =haunts
     ==>
     =goal> step chosen
     +space> kind place type =haunts :attended nil)

  (p start-again
     =goal> step chosen haunts =haunts
     ?space> buffer failure
     ==>
     +space> kind place type =haunts :attended nil :fresh t)

  (p set-out
     =goal> step chosen
     =space> name =place
     ==>
     =goal> step going
     +body> isa move to =place within 2)

  (p move-on
     =goal> step going
     ?body> doing nothing
     ==>
     =goal> step choose)

  (p look-at-stranger
     =visual-location> name =figure relation unknown
     ?visual> state free
     ==>
     +visual> isa move-attention object =figure)

  (p run-from-a-shot
     =aural-location> kind shot name =sound
     ?body> - doing flee
     ==>
     +body> isa flee from =sound distance 60))
