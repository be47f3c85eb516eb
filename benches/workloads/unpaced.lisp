;;; Loads a task of the tutorial without its visible window and its runs in real time, which ACT-R would wait for.
(defun unpaced (form)
  (cond ((atom form) form)
        ((eq (first form) 'run) (list 'run (second form)))
        ((eq (first form) 'open-exp-window) (list* 'open-exp-window (second form) :visible nil (cddr form)))
        (t (cons (unpaced (car form)) (unpaced (cdr form))))))

(defun load-unpaced (path)
  (with-open-file (file (translate-logical-pathname path))
    (loop for form = (read file nil) while form do (eval (unpaced form)))))
