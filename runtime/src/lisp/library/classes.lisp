;;; Classes, generic functions and the standard method combination.
;;;
;;; A class's details are a property list, and so is each slot's description after its name. A class is built
;;; again whenever an ancestor is defined, so parents may come after their children. A method is
;;; (qualifier specialisers function), whose function takes its next method and then the arguments.

(defmacro defclass (name parents slots &rest options)
  (let ((slots (mapcar (lambda (slot) (if (consp slot) slot (list slot))) slots)))
    `(progn
       (%declare-class ',name ',(or parents '(standard-object))
                       (list ,@(mapcar #'%slot-description slots))
                       (list ,@(loop for (key form) on (cdr (assoc :default-initargs options)) by #'cddr
                                     collect `(cons ',key (lambda () ,form)))))
       ,@(loop for (slot . properties) in slots
               append (loop for (key accessor) on properties by #'cddr
                            when (member key '(:reader :accessor))
                              collect `(defmethod ,accessor ((%object ,name)) (slot-value %object ',slot))
                            when (member key '(:writer :accessor))
                              collect `(defmethod ,(if (eq key :writer) accessor `(setf ,accessor)) (%value (%object ,name))
                                         (setf (slot-value %object ',slot) %value))))
       (find-class ',name))))

(defun %slot-description (slot)
  (let ((initform (%property-tail (cdr slot) :initform)))
    `(list ',(car slot)
           :initargs ',(loop for (key value) on (cdr slot) by #'cddr when (eq key :initarg) collect value)
           :initform ,(and initform `(lambda () ,(car initform)))
           :shared ,(and (eq (getf (cdr slot) :allocation) :class) `(%shared-slot ,@(and initform (list (car initform))))))))

(defun %declare-class (name parents slots defaults)
  (%mention-classes parents)
  (when (intersection (cons name nil) (mapcan #'%precedence parents))
    (error "the class `~(~a~)` cannot inherit from itself" name))
  (setf (get name '%class) (list :parents parents :slots slots :defaults defaults))
  (dolist (parent parents) (pushnew name (get parent '%children)))
  (mapc #'%build-class (%relatives name (lambda (class) (get class '%children)))))

(defun %relatives (name nearest)
  ;; A class and all that NEAREST leads to from it: depth first, keeping the last mention of each.
  (let ((found nil))
    (labels ((visit (class)
               (unless (member class found)
                 (mapc #'visit (reverse (funcall nearest class)))
                 (push class found))))
      (visit name))
    found))

(defun %precedence (name)
  (%relatives name (lambda (class) (getf (get class '%class) :parents))))

(defun %build-class (name)
  (let* ((precedence (%precedence name))
         (declared (mapcar (lambda (class) (get class '%class)) precedence))
         (all (loop for class in declared append (getf class :slots)))
         (names (remove-duplicates (loop for class in (reverse declared) append (mapcar #'car (getf class :slots)))
                                   :from-end t))
         (slots (loop for slot in names
                      for versions = (mapcar #'cdr (remove slot all :key #'car :test-not #'eq))
                      collect (list slot
                                    (loop for version in versions append (getf version :initargs))
                                    (some (lambda (version) (getf version :initform)) versions)
                                    (getf (car versions) :shared)))))
    (%define-class name nil precedence names
                   (list :slots slots
                         :defaults (loop for class in declared append (getf class :defaults))
                         :missing (find-if-not (lambda (class) (or (eq class 'standard-object) (get class '%class))) precedence)))))

(defun find-class (name &optional (errorp t) environment)
  (or (%find-class name)
      (progn (%standard-conditions) (%mention-classes (list name)) (%find-class name))
      (and errorp (error "there is no class named `~(~a~)`" name))))

(defun class-of (value)
  (or (%instance-class value)
      (%find-class (type-of value))
      (%define-class (type-of value) nil (%supertypes value) nil nil)))

(defun make-instance (class &rest initargs)
  (let* ((class (if (symbolp class) (find-class class) class))
         (details (%class-details class))
         (instance (%new class)))
    (when (getf details :missing)
      (error "the class `~(~a~)` inherits from `~(~a~)`, which is not defined" (class-name class) (getf details :missing)))
    (loop for (key . default) in (getf details :defaults)
          unless (%property-tail initargs key) do (setq initargs (append initargs (list key (funcall default)))))
    (loop for (slot nil nil shared) in (getf details :slots) when shared do (setf (slot-value instance slot) shared))
    ;; A method on initialisation may take keywords of its own.
    (unless (or (get 'initialize-instance '%methods) (get 'shared-initialize '%methods) (getf initargs :allow-other-keys))
      (loop with known = (loop for slot in (getf details :slots) append (second slot))
            for key in initargs by #'cddr
            unless (member key known)
              do (%unknown (format nil "the class `~(~a~)` has no initarg `~(~s~)`" (class-name class) key)
                           key known "add it to a slot with `:initarg`")))
    (apply #'initialize-instance instance initargs)
    instance))

(defun allocate-instance (class &rest initargs)
  (%new class))

(defun initialize-instance (instance &rest initargs)
  (apply #'shared-initialize instance t initargs))

(defun reinitialize-instance (instance &rest initargs)
  (apply #'shared-initialize instance nil initargs))

(defun shared-initialize (instance slots &rest initargs)
  (loop for (slot keys initform) in (getf (%class-details (%instance-class instance)) :slots)
        for given = (nth-value 2 (get-properties initargs keys))
        do (cond (given (setf (slot-value instance slot) (second given)))
                 ((and initform (or (eq slots t) (member slot slots)) (not (slot-boundp instance slot)))
                  (setf (slot-value instance slot) (funcall initform)))))
  instance)

(defmacro with-slots (slots instance &body body)
  (let ((object (gensym)))
    `(let ((,object ,instance))
       (symbol-macrolet ,(mapcar (lambda (slot)
                                   (if (consp slot)
                                       `(,(first slot) (slot-value ,object ',(second slot)))
                                       `(,slot (slot-value ,object ',slot))))
                                 slots)
         ,@body))))

(defmacro with-accessors (accessors instance &body body)
  (let ((object (gensym)))
    `(let ((,object ,instance))
       (symbol-macrolet ,(mapcar (lambda (pair) `(,(first pair) (,(second pair) ,object))) accessors) ,@body))))

(defmacro defgeneric (name lambda-list &rest options)
  (when (assoc :method-combination options)
    (error "only the standard method combination is supported"))
  `(progn (%generic-function ',name)
          ,@(loop for (key . method) in options when (eq key :method) collect `(defmethod ,name ,@method))
          (function ,name)))

(defmacro defmethod (name &rest definition)
  (let* ((qualifier (and (keywordp (car definition)) (pop definition)))
         (lambda-list (pop definition))
         (others (member-if (lambda (item) (member item '(&optional &rest &key &aux))) lambda-list))
         (required (mapcar (lambda (item) (if (consp item) item (list item t))) (ldiff lambda-list others)))
         (auxiliary (member '&aux others))
         ;; A call may carry the keywords of other methods.
         (others (if (member '&key others) `(,@(ldiff others auxiliary) &allow-other-keys ,@auxiliary) others))
         (function `(%named-lambda ,name (,@(mapcar #'car required) ,@others) ,@definition)))
    (unless (member qualifier '(nil :before :after :around))
      (error "a method may be `:before`, `:after` or `:around`, but not `~(~s~)`" qualifier))
    `(%add-method ',name ,qualifier
                  (list ,@(loop for (nil specialiser) in required
                                collect (if (consp specialiser) `(list ,(second specialiser)) `',(or specialiser t))))
                  ,(if (%mentions definition '(call-next-method next-method-p))
                       `(lambda (%next %arguments)
                          (flet ((call-next-method (&rest %new) (%call-next ',name %next (or %new %arguments)))
                                 (next-method-p () (and %next t)))
                            (apply ,function %arguments)))
                       `(let ((%function ,function)) (lambda (%next %arguments) (apply %function %arguments)))))))

(defun %mentions (tree names)
  (loop while (consp tree) thereis (%mentions (pop tree) names) finally (return (member tree names))))

(defun %generic-function (name)
  ;; Makes NAME generic, and gives the symbol that keeps its methods. A plain function of that name becomes the
  ;; method of last resort, which is how `print-object` and `initialize-instance` take methods.
  (let* ((key (if (consp name) (%related 'setf (second name)) name))
         (plain (and (fboundp key) (not (%macro-p key)) (fdefinition key))))
    (unless (and plain (eq plain (get key '%generic)))
      (let ((fallback (and plain (list (list nil nil (lambda (next arguments) (apply plain arguments)))))))
        (setf (get key '%methods) nil
              (get key '%generic) (lambda (&rest arguments) (%dispatch key fallback arguments))
              (fdefinition key) (get key '%generic))))
    key))

(defun %add-method (name qualifier specialisers function)
  (%mention-classes specialisers)
  (%check-style-method name specialisers)
  (let ((key (%generic-function name)))
    (when (eq name 'print-object) (setq %*printers* t))
    (setf (get key '%methods)
          (cons (list qualifier specialisers function)
                (remove-if (lambda (method) (and (eq (first method) qualifier) (equal (second method) specialisers)))
                           (get key '%methods))))
    name))

(defun %call-next (name methods arguments)
  (unless methods
    (error "`~(~a~)` has no method for the arguments ~s" name arguments))
  (funcall (third (car methods)) (cdr methods) arguments))

(defun %dispatch (name fallback arguments)
  (let ((methods (%applicable-methods (get name '%methods) arguments)))
    (if (find nil methods :key #'car :test-not #'eq)
        (flet ((only (qualifier) (remove qualifier methods :key #'car :test-not #'eq)))
          (let ((primary (append (only nil) fallback)))
            (flet ((inner (next arguments)
                     (when primary (dolist (method (only :before)) (funcall (third method) nil arguments)))
                     (multiple-value-prog1 (%call-next name primary arguments)
                       (dolist (method (reverse (only :after))) (funcall (third method) nil arguments)))))
              (%call-next name (append (only :around) (list (list nil nil #'inner))) arguments))))
        (%call-next name (if fallback (append methods fallback) methods) arguments))))

(defun print-object (value stream)
  (if (and (typep value 'condition) (not *print-escape*))
      (%report value stream)
      (let ((%*printers* nil)) (write value :stream stream)))
  value)

(defun %printed-instance (instance escape)
  ;; The text for an instance, unless the printer's own will do.
  (when (or (typep instance 'condition) (%applicable-methods (get 'print-object '%methods) (list instance *standard-output*)))
    (let ((*print-escape* escape))
      (with-output-to-string (stream) (print-object instance stream)))))

(defmacro print-unreadable-object ((object stream &key type identity) &body body)
  `(progn (format ,stream "#<~@[~a ~]" (and ,type (type-of ,object))) ,@body (format ,stream ">")))

(defun describe (value &optional stream)
  (format (or stream t) "~&~s~%  [~(~a~)]~%" value (type-of value))
  (values))
