;;; Walks east, but only once it has decided to. `idle` has no effect, and `unreachable` never matches.
(define-model walker
  (sgp :esc t)
  (chunk-type walk step)
  (goal-focus (isa walk step start))

  ;;; group: going
  (p decide =goal> step start ==> =goal> step go)
  (p go-east =goal> step go ?body> state free ==> =goal> step rest +body> isa move to there)
  ;;; end of group

  (p idle =goal> step rest ==> =goal> step done)
  (p unreachable =goal> step never ==> =goal> step done))
