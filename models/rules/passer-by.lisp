;;; A civilian who goes from place to place in a learned style: the goal's `style`, or else one of its own.
;;; It visits the places of the goal's `haunts` in turn, nearest first, and runs from a shot or a blast.

(clear-all)

(define-model passer-by
  (sgp :esc t :egs 0.2)

  (chunk-type outing step haunts style)
  (define-chunks choose chosen going shop)
  (goal-focus (isa outing step choose haunts shop))

  (p choose-place
     =goal> step choose haunts =haunts
     ==>
     =goal> step chosen
     +space> kind place type =haunts > range 15 :attended nil)

  (p start-again
     =goal> step chosen haunts =haunts
     ?space> buffer failure
     ==>
     +space> kind place type =haunts > range 15 :attended nil :fresh t)

  (p go-in-own-style
     =goal> step chosen style nil
     =space> name =place
     ==>
     =goal> step going
     +style> isa imitate to =place within 2)

  (p go-in-given-style
     =goal> step chosen style =style
     =space> name =place
     ==>
     =goal> step going
     +style> isa imitate to =place style =style within 2)

  (p move-on
     =goal> step going
     ?body> doing nothing
     ==>
     =goal> step choose)

  (p run-from-a-shot
     =aural-location> kind shot name =sound
     ?body> - doing flee
     ==>
     +body> isa flee from =sound)

  (p run-from-a-blast
     =aural-location> kind blast name =sound
     ?body> - doing flee
     ==>
     +body> isa flee from =sound))
