;;; A reactive defender: it fires hastily and falls back while there is a way out, and fights when cornered.
;;; Load `lookout.lisp` after it.
;;;
;;; After Best, Lebiere and Scarpinatto, section 5.2; a number in brackets is that of their sample production.

(clear-all)

(define-model reactive
  (sgp :esc t :egs 0.5)

  (chunk-type defend style step room opening post partner orders turn)
  (define-chunks reactive start settle lurk seek-escape escape cornered)
  (goal-focus (isa defend style reactive step start))

  ;;; Waiting

  (p find-nearest-door
     =goal> style reactive step start
     ==>
     =goal> step settle
     +space> kind opening)

  (p face-door
     =goal> step settle
     =space> name =door
     ==>
     =goal> step lurk
     +body> isa turn to =door)

  (p wait-in-the-open
     =goal> step settle
     ?space> buffer failure
     ==>
     =goal> step lurk)

  (p face-noise
     =goal> step lurk
     =aural-location> name =sound friend nil
     ?visual> enemy nil unknown nil
     ==>
     +body> isa turn to =sound)

  ;;; An enemy in sight

  (p look-for-escape
     =goal> step lurk
     ?visual> enemy t
     ==>
     =goal> step seek-escape
     +space> kind opening escape t)

  ;; There is a way out: take it [2], firing on the way [3].

  (p withdraw-at-once
     =goal> step seek-escape
     =space> name =door room =room
     ==>
     =goal> step escape
     +body> isa move to =door spot entry side far room =room pace run face threat)

  (p fire-while-fleeing
     =goal> step escape
     =visual> name =enemy relation enemy up t
     ?weapon> state free loaded t
     ==>
     =visual>
     +weapon> isa fire at =enemy mode hasty)

  (p get-away
     =goal> step escape
     ?body> state free
     ==>
     =goal> step start)

  ;; There is none: fight [1].

  (p dig-in
     =goal> step seek-escape
     ?space> buffer failure
     ==>
     =goal> step cornered
     +body> isa stance to crouching)

  (p fire-when-cornered
     =goal> step cornered
     =visual> name =enemy relation enemy up t
     ?weapon> state free loaded t
     ==>
     =visual>
     +body> isa turn to =enemy
     +weapon> isa fire at =enemy mode aimed)

  (p get-up
     =goal> step cornered
     ?visual> enemy nil unknown nil
     ==>
     =goal> step lurk
     +body> isa stance to standing))
