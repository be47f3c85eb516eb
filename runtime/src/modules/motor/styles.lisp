;;; The classes from which a task derives movement styles and keyboards, and the functions that their methods call.
;;;
;;; It is loaded when one of them is first mentioned. Each default is a plain function, which becomes the method of
;;; last resort once a task adds a method. A function that the task has defined by then stays as it is.

(defmacro %default (name lambda-list &body body)
  `(unless (fboundp ',name) (defun ,name ,lambda-list ,@body)))

;;; The module

(defclass pm-module () ())
(defclass motor-module (pm-module) ())
(defclass dual-execution-motor-module (motor-module) ())
(%motor-object (make-instance 'dual-execution-motor-module))

(macrolet ((readers (&rest pairs)
             `(progn ,@(loop for (name parameter) on pairs by #'cddr
                             collect `(%default ,name (module) (get-parameter-value ,parameter))))))
  (readers burst-time :motor-burst-time init-time :motor-initiation-time feat-prep-time :motor-feature-prep-time
           key-closure-time :key-closure-time key-release-time :key-release-time min-fitts-time :min-fitts-time
           peck-fitts-coeff :peck-fitts-coeff mouse-fitts-coeff :cursor-fitts-coeff
           default-target-width :default-target-width))

(%default my-name (module) :motor)
(%default param-lock (module) nil)
(%default state-lock (module) nil)
(%default check-jam (module) (%motor-jammed))
(%default change-state (module &rest states) (apply #'%motor-stages states) nil)
(%default fitts (module slope distance &optional (width 1.0)) (%fitts slope distance width))

(%default check-specs (name &rest features)
  (when (member nil features)
    (model-warning "this `~(~a~)` lacks one of its features, so it is ignored" name)
    t))

(macrolet ((actions (&rest names)
             `(progn ,@(loop for name in names
                             collect `(%default ,name (module &rest features)
                                        (remf features :request-spec)
                                        (%manual-action ',name features))))))
  (actions punch peck peck-recoil press-key move-cursor point-hand-at-key hand-to-home))

(%default click-mouse (module &optional request) (%manual-action 'click-mouse nil))
(%default hand-to-mouse (module &optional request) (%manual-action 'hand-to-mouse nil))

;;; Where the hands are

(defstruct hand-pos loc fingers other device)

(%default xy-to-polar (from to)
  (let ((across (- (elt to 0) (elt from 0))) (down (- (elt to 1) (elt from 1))))
    (vector (sqrt (+ (* across across) (* down down))) (if (= 0 across down) 0.0 (atan down across)))))

(%default polar-move-xy (from move)
  (vector (round (+ (elt from 0) (* (elt move 0) (cos (elt move 1)))))
          (round (+ (elt from 1) (* (elt move 0) (sin (elt move 1)))))))

(%default vr (move) (elt move 0))
(%default vtheta (move) (elt move 1))

(defun %hand-pos (hand current)
  (destructuring-bind (((nil . loc) . fingers) device) (%hand-pose hand current)
    (make-hand-pos :loc (coerce loc 'vector) :device device
                   :fingers (loop for (finger . step) in fingers collect (list finger (coerce step 'vector))))))

(defun %pose (position)
  (and position
       (loop for (part place) in (cons (list 'hand (hand-pos-loc position)) (hand-pos-fingers position))
             collect (cons part (coerce place 'list)))))

(defun %fingertip (position finger)
  (map 'vector #'+ (hand-pos-loc position) (second (assoc finger (hand-pos-fingers position)))))

(%default move-a-finger (module hand finger r theta &key (current t))
  (let* ((position (%hand-pos hand current)) (entry (assoc finger (hand-pos-fingers position))))
    (setf (second entry) (polar-move-xy (second entry) (vector r theta)))
    position))

(%default move-a-hand (module hand r theta &key (current t))
  (let ((position (%hand-pos hand current)))
    (setf (hand-pos-loc position) (polar-move-xy (hand-pos-loc position) (vector r theta)))
    position))

(%default set-hand-position (module hand position &key (current t))
  (%set-hand-pose hand (%pose position) current))

(%default point-hand (module &key hand r theta twidth offsets request-spec device style)
  (let ((pose (%pose (move-a-hand module hand r theta :current nil))))
    (%carry-hand hand r theta (or twidth (default-target-width module)) (append pose offsets) device)))

;;; Styles

(defclass movement-style ()
  ((fprep-time :accessor fprep-time :initarg :fprep-time :initform nil)
   (exec-time :accessor exec-time :initarg :exec-time :initform nil)
   (finish-time :accessor finish-time :initarg :finish-time :initform nil)
   (exec-immediate-p :accessor exec-immediate-p :initarg :exec-immediate-p :initform t)
   (num-features :accessor num-features :initarg :num-features :initform nil)
   (style-name :accessor style-name :initarg :style-name :initform nil)
   (feature-slots :accessor feature-slots :initarg :feature-slots :initform nil)
   (request-spec :accessor request-spec :initarg :request-spec :initform nil)
   (updated-pos :accessor updated-pos :initarg :updated-pos :initform nil)
   (request-time :accessor request-time :initarg :request-time :initform (mp-time))))

(macrolet ((styles (&rest styles)
             `(progn ,@(loop for (name parent family features . more) in styles
                             collect `(defclass ,name (,parent) ,(%style-slots (append features more))
                                        (:default-initargs :style-name ,family :feature-slots ',features))))))
  (styles (punch movement-style :punch (hand finger))
          (hfrt-movement movement-style :hfrt-movement (hand finger r theta))
          (peck hfrt-movement :peck (hand finger r theta))
          (peck-recoil hfrt-movement :peck (hand finger r theta))
          (ply hfrt-movement :ply (hand finger r theta) fitts-coeff target-width)
          (hand-ply ply :ply (hand r theta) offsets device)))

(defun %feature (movement name)
  (and (slot-exists-p movement name) (slot-value movement name)))

(defun %lacks-method (name movement)
  (error "the style `~(~a~)` needs a method on `~(~a~)`" (type-of movement) name))

(%default last-prep (module)
  (let ((last (%prepared-movement)))
    (cond ((atom last) last)
          ((find-class (car last) nil) (apply #'make-instance last))
          (t (make-instance 'movement-style)))))

(%default distance= (a b) (and a b (< (abs (- a b)) 2)))
(%default direction= (a b) (and a b (not (<= (/ pi 4) (abs (- a b)) (* pi 7/4)))))

(%default num-possible-feats (movement)
  (if (typep movement 'ply) 4 (1+ (length (feature-slots movement)))))

(%default num-to-prepare (movement)
  (1+ (count-if (lambda (slot) (slot-value movement slot)) (feature-slots movement))))

(%default feat-differences (next last)
  (let ((most (1- (num-possible-feats next))))
    (cond ((not (typep next '(or punch hfrt-movement))) (%lacks-method 'feat-differences next))
          ((not (eq (hand next) (hand last))) most)
          ((not (eq (finger next) (finger last))) (1- most))
          ((typep next 'punch) 0)
          (t (+ (if (distance= (r next) (r last)) 0 1) (if (direction= (theta next) (theta last)) 0 1))))))

(%default compute-prep-time (module movement)
  (let ((last (last-prep module)))
    (* (feat-prep-time module)
       (if (and last (eq (style-name last) (style-name movement)))
           (feat-differences movement last)
           (num-to-prepare movement)))))

(%default prepare-features (module movement)
  (when (and (typep movement '(or peck ply)) (hand movement) (r movement) (theta movement))
    (setf (updated-pos movement)
          (if (typep movement 'hand-ply)
              (move-a-hand module (hand movement) (r movement) (theta movement) :current nil)
              (move-a-finger module (hand movement) (finger movement) (r movement) (theta movement) :current nil)))))

(%default prepare-movement (module movement)
  (prepare-features module movement)
  (setf (fprep-time movement) (randomize-time (compute-prep-time module movement)))
  (%prepare-movement movement (type-of movement) (intern (string (style-name movement))) (fprep-time movement)
                     (not (exec-immediate-p movement))
                     (mapcar (lambda (name) (%feature movement name)) '(hand finger r theta))
                     (%pose (updated-pos movement))))

(defun %prepare-style (name features)
  (when (get name '%style)
    (prepare-movement (get-module :motor)
                      (apply #'make-instance name :exec-immediate-p nil
                             (loop for (slot value) on features by #'cddr append (list (sym->key slot) value))))
    t))

(defun %peck-time (module distance &optional (width 1.0))
  (max (burst-time module) (randomize-time (fitts module (peck-fitts-coeff module) distance width))))

(%default compute-exec-time (module movement)
  (+ (init-time module)
     (typecase movement
       (punch (key-closure-time module))
       ((or peck peck-recoil) (%peck-time module (r movement)))
       (ply (randomize-time (fitts module (or (fitts-coeff movement) (peck-fitts-coeff module)) (r movement)
                                   (or (target-width movement) (default-target-width module)))))
       (t (%lacks-method 'compute-exec-time movement)))))

(%default compute-finish-time (module movement)
  (typecase movement
    (punch (+ (init-time module) (* 2 (burst-time module))))
    (peck-recoil (+ (exec-time movement) (burst-time module) (%peck-time module (r movement))))
    (t (+ (exec-time movement) (burst-time module)))))

(defun %at-time (seconds action &rest arguments)
  (schedule-event-relative seconds action :module :motor :output nil :params arguments))

(%default queue-output-events (module movement)
  (unless (typep movement '(or punch peck peck-recoil ply))
    (%lacks-method 'queue-output-events movement))
  (let* ((hand (hand movement)) (end (updated-pos movement)) (now (%hand-pos hand t)))
    (when end (%at-time (exec-time movement) 'set-hand-position module hand end))
    (when (and (hand-pos-device now) (not (typep movement 'ply)))
      (let ((key (%fingertip (or end now) (finger movement))))
        (when (typep movement 'peck-recoil) (setq key (polar-move-xy key (vector (r movement) (theta movement)))))
        (%at-time (exec-time movement) 'notify-device (hand-pos-device now)
                  `((model ,(current-model)) (style ,(if (typep movement 'punch) 'punch 'peck))
                    (hand ,hand) (loc ,(coerce key 'list))))))))

(defun %perform-style (movement)
  (let ((module (get-module :motor)))
    (setf (exec-time movement) (compute-exec-time module movement)
          (finish-time movement) (compute-finish-time module movement))
    (queue-output-events module movement)
    (finish-time movement)))

;;; Functions for `extend-manual-requests`

(defun %request-value (request slot)
  (let ((tests (chunk-spec-slot-spec request slot)))
    (and (= (length tests) 1) (eq (first (car tests)) '=) (third (car tests)))))

(defun %schedule-style (request needs-all)
  (let* ((name (%request-value request 'cmd))
         (slots (remove 'cmd (mapcar (lambda (slot) (car (mklist slot))) (cdr (%manual-request-type name)))))
         (given (loop for slot in slots
                      for value = (%request-value request slot)
                      when value append (list slot value))))
    (if (and needs-all (< (length given) (* 2 (length slots))))
        (print-warning "`~(~a~)` needs one value for each of ~{`~(~a~)`~^, ~}, so it is ignored" name slots)
        (%schedule-action name request given))))

(defun %schedule-action (name request given &optional (output 'low))
  (schedule-event-now name :destination :motor :module :motor :output output
                           :details (format nil "~a~{ ~a~}" name given)
                           :params (append (loop for (slot value) on given by #'cddr append (list (sym->key slot) value))
                                           (list :request-spec request))))

(%default handle-style-request (module request) (%schedule-style request t))
(%default handle-partial-style-request (module request) (%schedule-style request nil))

(%default handle-simple-command-request (module request &optional (output 'low))
  (let ((name (%request-value request 'cmd)))
    (schedule-event-now name :destination :motor :module :motor :output output :details (string name)
                             :params (list request))))

;;; Keyboards

(defclass virtual-keyboard ()
  ((keys :initform (make-hash-table :test #'equalp))        ; a name -> its place, its style and the pose for that
   (names :initform (make-hash-table :test #'equal))        ; a place -> the name that it reports
   (hand-loc-table :accessor hand-loc-table :initform (make-hash-table :test #'equalp))
   (left-start :accessor left-start :initform nil)
   (right-start :accessor right-start :initform nil)))

(%default keyboard-size (keyboard) (list 23 7))
(%default keyboard-hand-location (keyboard name) (gethash name (hand-loc-table keyboard)))
(%default key->loc (keyboard key) (first (gethash key (slot-value keyboard 'keys))))
(%default key->cmd (keyboard key) (second (gethash key (slot-value keyboard 'keys))))
(%default key->hand-start (keyboard key) (third (gethash key (slot-value keyboard 'keys))))
(%default loc->key (keyboard place) (values (gethash (coerce place 'list) (slot-value keyboard 'names))))

(%default other-notifications (keyboard device features)
  (print-warning "the keyboard does not understand ~s; give it a method on `other-notifications`" features))

(%default populate-hand-locations (keyboard)
  (loop for name in '(left-home right-home keypad)
        for pose in (second (%standard-keys))
        do (setf (gethash name (hand-loc-table keyboard)) pose)))

(%default set-starting-hand-locations (keyboard)
  (setf (left-start keyboard) (keyboard-hand-location keyboard 'left-home)
        (right-start keyboard) (keyboard-hand-location keyboard 'right-home)))

(%default populate-key-details (keyboard)
  (loop for ((x y) names default style pose) in (first (%standard-keys))
        do (%specify-key keyboard x y names default style pose)))

(defun %specify-key (keyboard x y names default style pose)
  (setf (gethash (list x y) (slot-value keyboard 'names)) (car (mklist names)))
  (dolist (name (and default (mklist names)))
    ;; A key that only moves keeps its stroke.
    (let ((old (gethash name (slot-value keyboard 'keys))))
      (setf (gethash name (slot-value keyboard 'keys)) (cons (vector x y) (if style (list style pose) (cdr old)))))))

(defmethod initialize-instance :after ((keyboard virtual-keyboard) &key)
  (populate-hand-locations keyboard)
  (set-starting-hand-locations keyboard)
  (populate-key-details keyboard))

(defun %keyboard (name)
  ;; The one keyboard of a class, or nil if that is no class of keyboards.
  (let ((class (string->name name)))
    (and (symbolp class) (find-class class nil) (subtypep class 'virtual-keyboard)
         (or (get class '%keyboard) (setf (get class '%keyboard) (make-instance class))))))
