;;; Classes, generic functions and the built-in method combinations.
;;;
;;; A class's details are a property list, and so is each slot's description after its name. A class is built
;;; again whenever an ancestor is defined, so parents may come after their children. A method is
;;; (qualifier specialisers maker). Given the next method's function, or nil, the maker gives the method's own.

(defmacro defclass (name parents slots &rest options)
  (let ((slots (mapcar (lambda (slot) (if (consp slot) slot (list slot))) slots)))
    `(progn
       (%declare-class ',name ',(or parents '(standard-object))
                       (list ,@(mapcar #'%slot-description slots))
                       (list ,@(loop for (key form) on (cdr (assoc :default-initargs options)) by #'cddr
                                     collect `(list ',key ',form (lambda () ,form))))
                       ,(second (assoc :documentation options)))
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
           :options ',(cdr slot)
           :initargs ',(loop for (key value) on (cdr slot) by #'cddr when (eq key :initarg) collect value)
           :initform ,(and initform `(lambda () ,(car initform)))
           :shared ,(and (eq (getf (cdr slot) :allocation) :class) `(%shared-slot ,@(and initform (list (car initform))))))))

(defun %declare-class (name parents slots defaults &optional documentation)
  (%mention-classes parents)
  (when (intersection (cons name nil) (mapcan #'%precedence parents))
    (error "the class `~(~a~)` cannot inherit from itself" name))
  (setf (get name '%class) (list :parents parents :slots slots :defaults defaults :documentation documentation))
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
      (and (member name '(t standard-object structure-object number real rational integer float symbol string character
                          list cons null sequence vector array hash-table function))
           (%define-class name nil (list name) nil nil))
      (and errorp (error "there is no class named `~(~a~)`" name))))

(defun class-of (value)
  (or (%instance-class value)
      (%find-class (type-of value))
      (%define-class (type-of value) nil (%supertypes value) nil nil)))

(defun make-instance (class &rest initargs)
  (let* ((class (if (symbolp class) (or (%find-class class) (find-class class)) class))
         (details (%class-details class))
         (instance (%allocate class)))
    (when (getf details :missing)
      (error "the class `~(~a~)` inherits from `~(~a~)`, which is not defined" (class-name class) (getf details :missing)))
    (loop for (key nil default) in (getf details :defaults)
          unless (%property-tail initargs key) do (setq initargs (append initargs (list key (funcall default)))))
    ;; A method on initialisation may take keywords of its own.
    (cond (%*initializers* (apply #'initialize-instance instance initargs) instance)
          ((or (null initargs) (not (%unknown-initarg class initargs)) (getf initargs :allow-other-keys))
           (%fill-slots instance t initargs))
          (t (let ((key (car (%unknown-initarg class initargs))))
               (%unknown (format nil "the class `~(~a~)` has no initarg `~(~s~)`" (class-name class) key) key
                         (loop for slot in (getf details :slots) append (second slot))
                         "add it to a slot with `:initarg`"))))))

(defun allocate-instance (class &rest initargs)
  (%allocate class))

(defun initialize-instance (instance &rest initargs)
  (apply #'shared-initialize instance t initargs))

(defun reinitialize-instance (instance &rest initargs)
  (apply #'shared-initialize instance nil initargs))

(defun shared-initialize (instance slots &rest initargs)
  (%fill-slots instance slots initargs))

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
  (let ((combination (cdr (assoc :method-combination options))))
    (unless (member (car combination) '(nil standard + and append list max min nconc or progn))
      (error "there is no method combination `~(~a~)`: use a built-in one, such as `+` or `append`" (car combination)))
    `(progn (setf (get (%generic-function ',name) '%combination) ',(and (not (eq (car combination) 'standard)) combination))
            (%methods-changed (%generic-function ',name))
            ,@(loop for (key . method) in options when (eq key :method) collect `(defmethod ,name ,@method))
            (function ,name))))

(defmacro defmethod (name &rest definition)
  (let* ((qualifier (and (not (listp (car definition))) (pop definition)))
         (lambda-list (pop definition))
         (others (member-if (lambda (item) (member item '(&optional &rest &key &aux))) lambda-list))
         (required (mapcar (lambda (item) (if (consp item) item (list item t))) (ldiff lambda-list others)))
         (auxiliary (member '&aux others))
         ;; A call may carry the keywords of other methods.
         (others (if (member '&key others) `(,@(ldiff others auxiliary) &allow-other-keys ,@auxiliary) others))
         (function `(%named-lambda ,name (,@(mapcar #'car required) ,@others) ,@definition)))
    `(%add-method ',name ',qualifier
                  (list ,@(loop for (nil specialiser) in required
                                collect (if (consp specialiser) `(list ,(second specialiser)) `',(or specialiser t))))
                  (lambda (%next)
                    ,(if (%mentions definition '(call-next-method next-method-p))
                         (let* ((names (mapcar #'car required))
                                (arguments (if others `(,@names %others) names))
                                (call (if others 'apply 'funcall)))
                           `(%named-lambda ,name (,@names ,@(and others '(&rest %others)))
                              (flet ((call-next-method (&optional (%first nil %given) &rest %more)
                                       (let ((%function (or %next (%no-method ',name))))
                                         (if %given (apply %function %first %more) (,call %function ,@arguments))))
                                     (next-method-p () (and %next t)))
                                (,call ,function ,@arguments))))
                         function)))))

(defun %mentions (tree names)
  (loop while (consp tree) thereis (%mentions (pop tree) names) finally (return (member tree names))))

(defun %generic-function (name)
  ;; Makes NAME generic, and gives the symbol that keeps its methods. A plain function of that name becomes the
  ;; method of last resort, which is how `print-object` and `initialize-instance` take methods.
  (let* ((key (if (consp name) (%related 'setf (second name)) name))
         (plain (and (fboundp key) (not (%macro-p key)) (fdefinition key))))
    (unless (and plain (eq plain (get key '%generic)))
      (setf (get key '%methods) nil
            (get key '%generic) (%generic key (lambda (arguments) (%effective-method key plain arguments)))
            (fdefinition key) (get key '%generic)))
    key))

(defun %add-method (name qualifier specialisers maker)
  (%mention-classes specialisers)
  (%check-style-method name specialisers)
  (let* ((key (%generic-function name))
         (operator (car (get key '%combination)))
         (allowed (if operator (list operator :around) '(nil :before :after :around))))
    (unless (member qualifier allowed)
      (error "a method of `~(~a~)` may be ~(~{`~s`~^ or ~}~), but not `~(~s~)`" name (remove nil allowed) qualifier))
    (when (eq name 'print-object) (setq %*printers* t))
    (when (member name '(initialize-instance shared-initialize)) (setq %*initializers* t))
    (setf (get key '%methods)
          (cons (list qualifier specialisers maker)
                (remove-if (lambda (method) (and (eq (first method) qualifier) (equal (second method) specialisers)))
                           (get key '%methods))))
    (%methods-changed key)
    name))

(defun %methods-changed (key)
  (%specialise (get key '%generic) (mapcar #'second (get key '%methods))))

(defun %no-method (name)
  (lambda (&rest arguments) (error "`~(~a~)` has no method for the arguments ~s" name arguments)))

(defun %chain (methods last)
  ;; The function of the first method, which can call the others in turn, and then LAST.
  (if methods (funcall (third (car methods)) (%chain (cdr methods) last)) last))

(defun %combined (operator order functions)
  ;; The function that gives OPERATOR the answers of some methods, unless there are none.
  (let ((functions (if (eq order :most-specific-last) (reverse functions) functions)))
    (and functions
         (lambda (&rest arguments)
           (flet ((answer (function) (apply function arguments)))
             (case operator
               (or (some #'answer functions))
               (and (and (every #'answer (butlast functions)) (answer (car (last functions)))))
               (progn (mapc #'answer (butlast functions)) (answer (car (last functions))))
               (t (apply operator (mapcar #'answer functions)))))))))

(defun %effective-method (name fallback arguments)
  ;; The one function that does a call with these arguments, or with any others of the same classes.
  (let ((methods (%applicable-methods (get name '%methods) arguments)))
    (flet ((only (qualifier) (remove qualifier methods :key #'car :test-not #'eq))
           (alone (method) (funcall (third method) nil)))
      (let ((primary (destructuring-bind (&optional operator order) (get name '%combination)
                       (if operator
                           (%combined operator order (mapcar #'alone (only operator)))
                           (%chain (only nil) fallback))))
            (before (mapcar #'alone (only :before)))
            (after (mapcar #'alone (reverse (only :after)))))
        (%chain (only :around)
                (cond ((null primary) (%no-method name))
                      ((or before after)
                       (macrolet ((around (lambda-list call &rest arguments)
                                    `(lambda ,lambda-list
                                       (dolist (function before) (,call function ,@arguments))
                                       (multiple-value-prog1 (,call primary ,@arguments)
                                         (dolist (function after) (,call function ,@arguments))))))
                         (case (%plain-count primary)
                           (1 (around (a) funcall a))
                           (2 (around (a b) funcall a b))
                           (t (around (&rest arguments) apply arguments)))))
                      (t primary)))))))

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
