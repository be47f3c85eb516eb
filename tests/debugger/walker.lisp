;;; Walks to the mark B, and crouches there.

(define-model walker
  (chunk-type errand step)
  (define-chunks start walking done b)
  (goal-focus (step start))
  (p set-out =goal> step start ==> =goal> step walking +body> isa move to b)
  (p arrive =goal> step walking ?body> state free ==> =goal> step done +body> isa stance to crouching))
