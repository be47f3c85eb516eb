(define-model walker
  (chunk-type errand done)
  (goal-focus (isa errand))
  (p set-out =goal> done nil ==> =goal> done t +body> isa move to start))
