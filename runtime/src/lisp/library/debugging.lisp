;;; Tracing calls, breaks, and looking names up.

(defmacro trace (&rest names)
  `(%trace ',names))

(defmacro untrace (&rest names)
  `(%untrace (or ',names (%trace nil))))

(defun %trace (names)
  ;; Each entry of the list is a name, its function, and the function that stands in for that.
  (%untrace names)
  (dolist (name names)
    (let* ((name name) (function (fdefinition name))
           (traced (lambda (&rest arguments) (%call-traced name function arguments))))
      (push (list name function traced) (get 'trace '%traced))
      (setf (fdefinition name) traced)))
  (or names (mapcar #'first (get 'trace '%traced))))

(defun %untrace (names)
  (dolist (name names t)
    (let ((entry (assoc name (get 'trace '%traced) :test #'equal)))
      (when (and entry (eq (third entry) (fdefinition name)))
        (setf (fdefinition name) (second entry)))
      (setf (get 'trace '%traced) (remove entry (get 'trace '%traced))))))

(defun %call-traced (name function arguments)
  (let* ((depth (or %*trace-depth* 0)) (indent (make-string (* 2 (1+ (min depth 40))) :initial-element #\Space)))
    (format *trace-output* "~&~a~d: ~s~%" indent depth (cons name arguments))
    (let ((values (let ((%*trace-depth* (1+ depth))) (multiple-value-list (apply function arguments)))))
      (format *trace-output* "~&~a~d: ~s returned~{ ~s~}~%" indent depth name values)
      (values-list values))))

(defun break (&optional (control "break") &rest arguments)
  (%break (apply #'format nil control arguments)))

(defun invoke-debugger (condition)
  (let ((hook *debugger-hook*) (*debugger-hook* nil))
    (when hook (funcall hook condition hook)))
  (%fail (princ-to-string condition)))

(defmacro step (form)
  form)

(defun apropos-list (part &optional package)
  (sort (remove-duplicates (remove-if-not (lambda (name) (search (string part) (string name) :test #'char-equal))
                                          (%defined-names)))
        #'string<))

(defun apropos (part &optional package)
  (dolist (name (apropos-list part) (values))
    (format t "~&~s~:[~; (bound)~]~:[~; (fbound)~]~%" name (boundp name) (fboundp name))))

(defun function-lambda-expression (function)
  (values nil t nil))

(defun compiler-macro-function (name &optional environment)
  nil)
