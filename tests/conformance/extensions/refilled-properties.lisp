;; A buffer's own chunk loses its added properties when a request fills it again.
(clear-all)
(extend-chunks worth :default-value 0)
(define-model m
  (sgp :v nil)
  (chunk-type task step)
  (p mark =goal> step 1 ==> !eval! (setf (chunk-worth =goal) 5) +goal> step 2)
  (goal-focus (step 1)))
(run 1)
(print (chunk-worth (buffer-read 'goal)))
