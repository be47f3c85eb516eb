(clear-all)
(define-model without-its-task
  (sgp :trace-detail low)
  (chunk-type task step)
  (goal-focus (step 1))
  (p in-an-action =goal> step 1 ==> !eval! ("absent" 1) =goal> step 2)
  (p in-a-condition =goal> step 2 !eval! ("absent" 1) ==> =goal> step 9)
  (p in-a-binding =goal> step 2 ==> !bind! =result ("absent" 1) !output! (bound =result) =goal> step 3))

(print (call-act-r-command "absent"))
(terpri)
(run 1)
