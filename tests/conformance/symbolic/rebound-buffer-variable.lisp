(clear-all)
(define-model rebinds-a-buffer
  (goal-focus (name 1))
  (p in-an-action =goal> name 1 ==> !bind! =goal 3 =goal> name 2)
  (p in-a-condition =goal> name 1 !bind! =goal 3 ==> =goal> name 3))

(run 1)
