;; Built-in modules give way to a project's own.
(clear-all)
(dolist (module '(goal imaginal temporal declarative)) (undefine-module-fct module))
(define-module-fct 'goal '((goal (:ga 0))) nil :version "1" :documentation "Mine."
  :query 'goal-style-query :request 'goal-style-request :buffer-mod 'goal-style-mod-request)
(defun answer-slowly (instance buffer spec) (goal-style-request instance buffer spec 0.25))
(define-module-fct 'declarative '(retrieval) nil :version "1" :documentation "Mine."
  :query 'goal-style-query :request 'answer-slowly)
(define-model m
  (sgp :trace-detail low :style-warnings nil)
  (chunk-type job step)
  (p begin ?goal> buffer empty ?retrieval> buffer empty ==> +goal> step 1)
  (p ask =goal> step 1 ==> =goal> step 2 +retrieval> step 7)
  (p hear =goal> step 2 =retrieval> step =n ==> =goal> step =n !output! =n))
(dotimes (i 2) (reset) (run 1))
(print (member 'imaginal (buffers)))
