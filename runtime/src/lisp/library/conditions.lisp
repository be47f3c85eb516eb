;;; Conditions, handlers and restarts.
;;;
;;; A condition that Lisp code signals reaches its handlers where it happens. A fault in a built-in function or a
;;; command becomes a condition as it leaves a `handler-bind`, so restarts set up inside that form are gone by then.

(defun %standard-conditions ()
  (unless (%find-class 'condition)
    (setq %*printers* t)
    (loop for (name parents . slots)
            in '((condition (standard-object) message) (warning (condition)) (style-warning (warning))
                 (serious-condition (condition)) (error (serious-condition))
                 (simple-condition (condition) format-control format-arguments)
                 (simple-error (simple-condition error)) (simple-warning (simple-condition warning))
                 (type-error (error) datum expected-type) (simple-type-error (simple-condition type-error))
                 (program-error (error)) (control-error (error)) (parse-error (error)) (file-error (error) pathname)
                 (stream-error (error) stream) (end-of-file (stream-error)) (reader-error (parse-error stream-error))
                 (cell-error (error) name) (unbound-variable (cell-error)) (undefined-function (cell-error))
                 (unbound-slot (cell-error)) (arithmetic-error (error) operation operands)
                 (division-by-zero (arithmetic-error)) (floating-point-overflow (arithmetic-error)))
          do (%declare-class name parents
                             (loop for slot in slots
                                   collect (list (%joined "%" slot) :initargs (list (intern (string slot) :keyword))
                                                                    :initform (constantly nil)))
                             nil))))

(defmacro define-condition (name parents &optional slots &rest options)
  (let ((report (second (assoc :report options))))
    `(progn (%standard-conditions)
            (defclass ,name ,(or parents '(condition)) ,slots ,@options)
            (setf (get ',name '%report) ,(if (or (null report) (stringp report)) report `(function ,report)))
            ',name)))

(defun make-condition (type &rest initargs)
  (apply #'make-instance type initargs))

(defun simple-condition-format-control (condition)
  (slot-value condition '%format-control))

(defun simple-condition-format-arguments (condition)
  (slot-value condition '%format-arguments))

(defun type-error-datum (condition)
  (slot-value condition '%datum))

(defun type-error-expected-type (condition)
  (slot-value condition '%expected-type))

(defun %report (condition stream)
  (let ((report (or (some (lambda (class) (get class '%report)) (%supertypes condition)) (slot-value condition '%message))))
    (cond ((stringp report) (write-string report stream))
          (report (funcall report condition stream))
          ((and (typep condition 'simple-condition) (simple-condition-format-control condition))
           (apply #'format stream (simple-condition-format-control condition) (simple-condition-format-arguments condition)))
          (t (format stream "Condition ~s was signalled." (type-of condition))))))

(defun %condition (default datum arguments)
  (cond ((stringp datum) (make-condition default :format-control datum :format-arguments arguments))
        ((and datum (symbolp datum)) (apply #'make-condition datum arguments))
        ((typep datum 'condition) datum)
        (t (make-condition default :format-control "~a" :format-arguments (list datum)))))

(defun %offer (condition handlers)
  (loop for (type . handler) in handlers when (typep condition type) do (funcall handler condition)))

(defun signal (datum &rest arguments)
  (let ((condition (%condition 'simple-condition datum arguments))
        (%*handlers* %*handlers*))
    (loop while %*handlers* do (%offer condition (pop %*handlers*)))))

(defun error (datum &rest arguments)
  (let ((condition (%condition 'simple-error datum arguments)))
    (signal condition)
    (%fail (princ-to-string condition))))

(defun cerror (continuation datum &rest arguments)
  (restart-case (apply #'error datum arguments) (continue () nil)))

(defun warn (datum &rest arguments)
  (let ((condition (%condition 'simple-warning datum arguments)))
    (restart-case (progn (signal condition) (%warn (princ-to-string condition)))
      (muffle-warning () nil))))

(defun %fault-handler (handlers)
  (lambda (type message) (%offer (make-condition type :message message) handlers)))

(defmacro handler-bind (bindings &body body)
  (let ((handlers (gensym)))
    `(let ((,handlers (list ,@(mapcar (lambda (binding) `(cons ',(first binding) ,(second binding))) bindings))))
       (%on-fault (%fault-handler ,handlers) (let ((%*handlers* (cons ,handlers %*handlers*))) ,@body)))))

(defmacro %with-exits (binder form clauses)
  ;; Runs FORM inside BINDER, which gives each clause's name a function that leaves FORM and runs the clause.
  (let ((outer (gensym)) (inner (gensym)))
    `(block ,outer
       (funcall (block ,inner
                  (,binder ,(loop for (name lambda-list . body) in clauses
                                  collect `(,name (lambda (&rest %arguments)
                                                    (return-from ,inner
                                                      (lambda () (apply (lambda ,lambda-list ,@body) %arguments))))))
                    (return-from ,outer ,form)))))))

(defmacro handler-case (form &rest clauses)
  (let ((normal (assoc :no-error clauses)) (done (gensym)))
    (if normal
        `(block ,done
           (multiple-value-call (lambda ,@(cdr normal))
             (%with-exits handler-bind ,form
                          ,(loop for (type variables . body) in (remove normal clauses)
                                 collect `(,type ,(or variables '(%condition)) (return-from ,done (locally ,@body)))))))
        `(%with-exits handler-bind ,form
                      ,(loop for (type variables . body) in clauses collect `(,type ,(or variables '(%condition)) ,@body))))))

(defmacro ignore-errors (&body body)
  `(handler-case (progn ,@body) (error (%condition) (values nil %condition))))

(defmacro restart-bind (bindings &body body)
  `(let ((%*restarts* (list* ,@(mapcar (lambda (binding) `(cons ',(first binding) ,(second binding))) bindings) %*restarts*)))
     ,@body))

(defmacro restart-case (form &rest clauses)
  `(%with-exits restart-bind ,form
                ,(loop for (name lambda-list . body) in clauses
                       do (loop while (and (keywordp (car body)) (cdr body)) do (setq body (cddr body)))
                       collect `(,name ,lambda-list ,@body))))

(defmacro with-simple-restart ((name control &rest arguments) &body body)
  `(restart-case (progn ,@body) (,name () (values nil t))))

(defun find-restart (name &optional condition)
  (if (consp name) name (assoc name %*restarts*)))

(defun invoke-restart (name &rest arguments)
  (apply (cdr (or (find-restart name) (error "no restart named `~(~a~)` is waiting" name))) arguments))

(defun muffle-warning (&optional condition)
  (invoke-restart 'muffle-warning))

(defun abort (&optional condition)
  (invoke-restart 'abort))

(defun continue (&optional condition)
  (and (find-restart 'continue) (invoke-restart 'continue)))

(defun use-value (value &optional condition)
  (and (find-restart 'use-value) (invoke-restart 'use-value value)))

(defmacro assert (test &optional places datum &rest arguments)
  `(unless ,test
     ,(if datum `(error ,datum ,@arguments) `(error "the assertion `~(~s~)` failed" ',test))))

(defmacro check-type (place type &optional description)
  `(unless (typep ,place ',type)
     (error 'type-error :datum ,place :expected-type ',type
                        :message (format nil "`~(~s~)` is `~s`, which is not ~:[of the type `~(~s~)`~;~:*~a~]"
                                         ',place ,place ,description ',type))))
