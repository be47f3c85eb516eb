;;; A fixed drill, so that the browser tests know what happens when.
(define-model raider
  (chunk-type drill step note)
  (goal-focus (isa drill step call))

  (p call-out
     =goal> step call
     ==>
     =goal> step throw note "two words"
     +signal> isa say message going-in)

  (p throw-grenade
     =goal> step throw
     ?signal> state free
     ==>
     =goal> step go
     +weapon> isa throw x 1.5 y 1.5)

  (p go-in
     =goal> step go
     ?weapon> state free
     ==>
     =goal> step look
     +body> isa move x 11 y 2.5)

  (p look
     =goal> step look
     ?body> state free
     ==>
     =goal> step shoot
     +visual> isa move-attention object red-1)

  (p shoot
     =goal> step shoot
     ?weapon> state free loaded t
     ==>
     +weapon> isa fire at red-1 mode aimed))
