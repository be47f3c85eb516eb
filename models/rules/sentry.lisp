;;; Stands and listens. It turns towards any sound, identifies every stranger, and fires hastily at enemies.

(clear-all)

(define-model sentry
  (sgp :esc t :egs 0.2)

  (p turn-to-sound
     =aural-location> name =sound
     ?visual> enemy nil
     ==>
     +body> isa turn to =sound)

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

  (p take-cover
     ?visual> enemy t
     ?body> stance standing state free
     ==>
     +body> isa stance to crouching)

  (p fire
     ?visual> enemy t
     ?weapon> state free loaded t
     ==>
     +weapon> isa fire at threat mode hasty))
