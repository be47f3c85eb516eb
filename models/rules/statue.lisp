;;; A baseline: a defender who never moves and never talks. It crouches, turns to noises, and fires aimed shots.
;;; Load `lookout.lisp` after it.

(clear-all)

(define-model statue
  (sgp :esc t :egs 0.5)

  (p crouch
     ?body> stance standing state free
     ==>
     +body> isa stance to crouching)

  (p face-noise
     =aural-location> name =sound friend nil
     ?visual> enemy nil unknown nil
     ==>
     +body> isa turn to =sound)

  (p fire
     =visual> name =enemy relation enemy up t blocked nil
     ?weapon> state free loaded t
     ==>
     =visual>
     +weapon> isa fire at =enemy mode aimed))
