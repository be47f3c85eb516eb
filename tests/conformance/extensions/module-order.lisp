;; The order in which modules hear of a model's life, its runs, its buffers and its parameters.
(defun teller (what) (lambda (module &rest more) (declare (ignore more)) (format t "~a ~a~%" what module)))
(dolist (name '(mole yak :bat))
  (define-module-fct name nil (list (define-parameter :er :owner nil)) :version "1" :documentation "Tells."
    :creation (let ((name name)) (lambda (model) (declare (ignore model)) name))
    :reset (list (teller "first") (teller "second") (teller "third")) :params (teller "parameter")
    :notify-on-clear (teller "cleared") :run-start (teller "start") :run-end (teller "end") :delete (teller "delete")))
(define-model zoo (sgp :v nil) (goal-focus (name free)) (p drop =goal> ==> -goal>))
(run 1)
(clear-all)
