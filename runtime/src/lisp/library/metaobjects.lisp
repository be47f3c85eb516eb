;;; The metaobject protocol's readers of classes, slots and methods, and changing an instance's class.
;;;
;;; A slot's definition is the list that `defclass` made of it, and a method is the list that `defmethod` made.

(defun %class-named (name)
  (or (find-class name nil) (%define-class name nil (list name) nil nil)))

(defun %is-structure-class (class)
  (consp (car (%class-details class))))

(defun %ancestry (class)
  (if (%is-structure-class class) (first (%class-details class)) (%precedence (class-name class))))

(defun class-precedence-list (class)
  (mapcar #'%class-named (append (remove t (%ancestry class)) '(t))))

(defun class-direct-superclasses (class)
  (mapcar #'%class-named (if (%is-structure-class class)
                             (list (second (%ancestry class)))
                             (getf (get (class-name class) '%class) :parents))))

(defun class-direct-subclasses (class)
  (loop for child in (get (class-name class) '%children)
        when (member (class-name class) (getf (get child '%class) :parents)) collect (find-class child)))

(defun class-finalized-p (class)
  (or (%is-structure-class class) (not (getf (%class-details class) :missing))))

(defun finalize-inheritance (class)
  nil)

(defun class-direct-slots (class)
  (if (%is-structure-class class)
      (nthcdr (length (class-slots (first (class-direct-superclasses class)))) (class-slots class))
      (copy-list (getf (get (class-name class) '%class) :slots))))

(defun class-slots (class)
  (if (%is-structure-class class)
      (loop for (name initform . options) in (second (%class-details class))
            collect (list name :options (list* :initform initform options)))
      ;; An option comes from the nearest class that gives it.
      (loop with declared = (loop for name in (%ancestry class) append (getf (get name '%class) :slots))
            for (name initargs initform shared) in (getf (%class-details class) :slots)
            collect (list name :initargs initargs :initform initform :shared shared
                               :options (loop for slot in declared when (eq (car slot) name) append (%slot-options slot))))))

(defun class-direct-default-initargs (class)
  (copy-list (getf (get (class-name class) '%class) :defaults)))

(defun class-default-initargs (class)
  (unless (%is-structure-class class)
    (remove-duplicates (getf (%class-details class) :defaults) :key #'car :from-end t)))

(defun class-prototype (class)
  (%allocate class))

(defun %slot-options (slot)
  (getf (cdr slot) :options))

(defun slot-definition-name (slot)
  (car slot))

(defun slot-definition-initargs (slot)
  (getf (cdr slot) :initargs))

(defun slot-definition-initform (slot)
  (getf (%slot-options slot) :initform))

(defun slot-definition-initfunction (slot)
  (getf (cdr slot) :initform))

(defun slot-definition-type (slot)
  (getf (%slot-options slot) :type t))

(defun slot-definition-allocation (slot)
  (if (getf (cdr slot) :shared) :class :instance))

(defun slot-definition-readers (slot)
  (loop for (key name) on (%slot-options slot) by #'cddr when (member key '(:reader :accessor)) collect name))

(defun slot-definition-writers (slot)
  (loop for (key name) on (%slot-options slot) by #'cddr
        when (eq key :writer) collect name
        when (eq key :accessor) collect `(setf ,name)))

(defun documentation (thing kind)
  (cond ((typep thing 'class) (documentation (class-name thing) 'type))
        ((and (symbolp thing) (eq kind 'type)) (getf (get thing '%class) :documentation))
        ((and (consp thing) (eq kind t)) (getf (%slot-options thing) :documentation))))

(defun generic-function-methods (function)
  (copy-list (get (generic-function-name function) '%methods)))

(defun method-qualifiers (method)
  (and (first method) (list (first method))))

(defun method-specializers (method)
  (mapcar (lambda (specialiser) (if (consp specialiser) (cons 'eql specialiser) (%class-named specialiser))) (second method)))

(defun compute-applicable-methods (function arguments)
  (%applicable-methods (generic-function-methods function) arguments))

(defun find-method (function qualifiers specialisers &optional (errorp t))
  (let ((wanted (mapcar (lambda (it) (cond ((consp it) (cdr it)) ((symbolp it) it) (t (class-name it)))) specialisers)))
    (or (find-if (lambda (method) (and (eq (first method) (car qualifiers)) (equal (second method) wanted)))
                 (generic-function-methods function))
        (and errorp (error "`~(~a~)` has no method ~(~{~s ~}for ~s~)" (generic-function-name function) qualifiers wanted)))))

(defun add-method (function method)
  (apply #'%add-method (generic-function-name function) method)
  function)

(defun remove-method (function method)
  (let ((key (generic-function-name function)))
    (setf (get key '%methods) (remove method (get key '%methods) :test #'equal))
    (%methods-changed key)
    function))

(defun ensure-generic-function (name &rest options)
  (fdefinition (%generic-function name)))

(defun change-class (instance class &rest initargs)
  (let* ((class (if (symbolp class) (find-class class) class))
         (old (copy-structure instance))
         (new (%allocate class)))
    (when (or (%is-structure-class class) (%is-structure-class (class-of old)))
      (error "`change-class` takes only the classes of `defclass`: make a new structure instead"))
    (loop for (slot nil nil shared) in (getf (%class-details class) :slots)
          when (and (not shared) (slot-exists-p old slot) (slot-boundp old slot))
            do (setf (slot-value new slot) (slot-value old slot)))
    (%become-instance instance new)
    (apply #'update-instance-for-different-class old instance initargs)
    instance))

(defun update-instance-for-different-class (old new &rest initargs)
  (let ((slots (mapcar #'car (getf (%class-details (class-of new)) :slots))))
    (apply #'shared-initialize new (remove-if (lambda (slot) (slot-exists-p old slot)) slots) initargs)))
