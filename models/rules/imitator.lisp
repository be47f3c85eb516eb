;;; Goes to the goal's `destination` in its `style`, at the goal's `alpha` if it has one and else the scenario's.

(clear-all)

(define-model imitator
  (sgp :esc t)

  (chunk-type errand step destination style alpha)
  (define-chunks starting going done)
  (goal-focus (isa errand step starting))

  (p set-out
     =goal> step starting destination =destination style =style alpha nil
     ==>
     =goal> step going
     +style> isa imitate to =destination style =style within 2)

  (p set-out-at-own-weight
     =goal> step starting destination =destination style =style alpha =alpha
     ==>
     =goal> step going
     +style> isa imitate to =destination style =style alpha =alpha within 2)

  (p arrive
     =goal> step going
     ?style> state free
     ?body> arrived t
     ==>
     =goal> step done))
